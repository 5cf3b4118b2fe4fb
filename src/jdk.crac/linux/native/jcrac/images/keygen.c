/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "image/keys.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

/* A key that is replaced could take the only way into an image with it. */
static bool create_key_file(const char* path, const char* text, mode_t mode, Error* error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0) {
        return fail_system(error, "cannot create %s", path);
    }
    if (!write_at(fd, text, strlen(text), 0) || fsync(fd) != 0 || close(fd) != 0) {
        fail_system(error, "cannot write %s", path);
        unlink(path);
        return false;
    }
    return true;
}

static bool keygen(Invocation* invocation, Error* error) {
    const char* name;
    if (!take_options(invocation, NULL, error) || !take_one_operand(invocation, "a name", &name, error)) {
        return false;
    }
    OWNED char* secret_path = format_text("%s.key", name);
    OWNED char* public_path = format_text("%s.pub", name);
    OWNED char* secret = NULL;
    OWNED char* public = NULL;
    keys_generate(&secret, &public);
    if (!create_key_file(secret_path, secret, 0600, error)) {
        return false;
    }
    if (!create_key_file(public_path, public, 0666, error)) {
        unlink(secret_path);
        return false;
    }
    SCOPED(PublicKeys) made = { 0 };
    if (!keys_add_public(&made, public_path, error)) {
        return false;
    }
    OWNED char* sealing = keys_name(made.keys->sealing);
    OWNED char* signing = keys_name(made.keys->signing);
    printf("Wrote %s, which must stay secret, and %s. It seals as %s, and signs as %s.\n", secret_path, public_path,
           sealing, signing);
    return true;
}

const Command KEYGEN_COMMAND = {
    .name = "keygen",
    .run = keygen,
    .help = "  keygen NAME\n"
            "      Write a pair of keys: NAME.key, which is secret, and NAME.pub.\n",
};
