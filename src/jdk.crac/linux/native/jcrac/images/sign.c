/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>

#include "command_line.h"
#include "commands.h"
#include "cracimage.h"
#include "image/download.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/image_writer.h"
#include "image/keys.h"
#include "image/revision.h"
#include "image/signature.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/progress.h"

static bool sign(Invocation* invocation, Error* error) {
    const char* directory;
    const char* key_file = NULL;
    const Option options[] = { TEXT_OPTION("key", &key_file), END_OF_OPTIONS };
    if (!take_options(invocation, options, error) || !take_image(invocation, &directory, error)) {
        return false;
    }
    if (key_file == NULL) {
        return fail_as(error, ERROR_USAGE, "sign needs --key SECRET_KEY");
    }
    SCOPED(Image)* image = image_open(directory, error);
    SecretKey key;
    /* A signature must not cover up damage. */
    if (image == NULL || !keys_read_secret(&key, key_file, error) || !image_verify_parts(image, error)) {
        return false;
    }
    if (!revision_sign(image, &key, error)) {
        return false;
    }
    OWNED char* name = keys_name(key.public.signing);
    printf("Signed %s with the key %s\n", directory, name);
    return true;
}

const Command SIGN_COMMAND = {
    .name = "sign",
    .run = sign,
    .help = "  sign IMAGE --key SECRET_KEY\n"
            "      Sign it, for the engine option trust and for verify --trust PUBLIC_KEY.\n",
};
