/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "checkpoint/recipients.h"
#include "image/image_writer.h"
#include "image/keys.h"
#include "options.h"
#include "pages/codec.h"
#include "util/error.h"
#include "util/strings_list.h"

bool recipients_read(const Options* options, PublicKeys* recipients, Error* error) {
    const Strings* all = &options->encrypt_to;
    size_t first = all->count;
    while (first > 0 && strcmp(all->items[first - 1], "none") != 0) {
        first--;
    }
    return keys_add_all_public(recipients, &(Strings){ .items = all->items + first, .count = all->count - first },
                               error);
}

bool recipients_choose(Options* options, ImageWriter* writer, Error* error) {
    if (options->key_file != NULL && options->encrypt_to.count == 0) {
        return fail(error, "this JVM was given key_file, and its image would not be sealed; give it the engine option "
                           "encrypt_to=PUBLIC_KEY too, or encrypt_to=none");
    }
    if (!recipients_read(options, &writer->recipients, error)) {
        return false;
    }
    if (writer->recipients.count > 0 && options->keep_pids) {
        return fail(error, "encrypt_to does not go with keep_pids; jcrac seal can seal such an image afterwards");
    }
    if (writer->recipients.count > 0 && options->codec == CODEC_NONE) {
        options->codec = CODEC_LZ4;
    }
    return true;
}
