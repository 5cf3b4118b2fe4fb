/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>

#include "command_line.h"
#include "commands.h"
#include "cracimage.h"
#include "image/image_verify.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "image/revision.h"
#include "images/opening.h"
#include "images/packing.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/strings_list.h"

static bool seal(Invocation* invocation, Error* error) {
    const char* directory;
    SCOPED(Strings) key_files = { 0 };
    const Option options[] = { LIST_OPTION("to", &key_files), END_OF_OPTIONS };
    if (!take_options(invocation, options, error) || !take_image(invocation, &directory, error)) {
        return false;
    }
    if (key_files.count == 0) {
        return fail_as(error, ERROR_USAGE, "seal needs --to PUBLIC_KEY");
    }
    SCOPED(Image)* image = open_unsealed(invocation, directory, error);
    SCOPED(PublicKeys) recipients = { 0 };
    /* A seal must not cover up damage. */
    if (image == NULL || !keys_add_all_public(&recipients, &key_files, error) || !image_verify_parts(image, error)) {
        return false;
    }
    Packing packing = DEFAULT_PACKING;
    Revision revision = manifest_is_packed(image_manifest(image)) ? (Revision){ 0 } : packing_revision(&packing);
    revision.recipients = recipients;
    uint64_t allocated;
    if (!revision_publish(image, &revision, &allocated, error)) {
        return false;
    }
    printf("Sealed %s for %zu key%s: %.1f MiB\n", directory, key_files.count, key_files.count > 1 ? "s" : "",
           in_mib(allocated));
    return true;
}

const Command SEAL_COMMAND = {
    .name = "seal",
    .run = seal,
    .help = "  seal IMAGE --to PUBLIC_KEY...\n"
            "      Encrypt it. Then run, serve, export, inspect, verify and push take --key.\n",
};
