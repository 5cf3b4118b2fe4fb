/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac keygen, seal and sign. */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "revision.h"

/* A key that is replaced could take the only way into an image with it. */
static bool create_key_file(const char* path, const char* text, mode_t mode) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0) {
        return system_problem("cannot create %s", path);
    } else if (!write_at(fd, text, strlen(text), 0) || fsync(fd) != 0 || close(fd) != 0) {
        system_problem("cannot write %s", path);
        unlink(path);
        return false;
    }
    return true;
}

bool keygen(Image* name, const Request* request) {
    char *secret, *public, *secret_path = format_text("%s.key", name->directory), *public_path = format_text("%s.pub", name->directory);
    keys_generate(&secret, &public);
    if (!create_key_file(secret_path, secret, 0600)) {
        return false;
    } else if (!create_key_file(public_path, public, 0666)) {
        unlink(secret_path);
        return false;
    }
    PublicKeys made = { 0 };
    if (!keys_add_public(&made, public_path)) {
        return false;
    }
    printf("Wrote %s, which must stay secret, and %s. It seals as %s, and signs as %s.\n", secret_path, public_path,
           keys_name(made.keys->sealing), keys_name(made.keys->signing));
    return true;
}

/* A seal or a signature must not cover up damage. */
static bool is_whole(const Image* image) {
    bool ok = true;
    for (size_t i = 0; ok && i < image->manifest.part_count; i++) {
        ok = image_verify_part(image->generation, &image->manifest, &image->manifest.parts[i]);
    }
    return ok;
}

bool seal(Image* image, const Request* request) {
    Request packing = { .codec = CODEC_LZ4 };
    Revision revision = manifest_is_packed(&image->manifest) ? (Revision) { 0 } : pack_revision(&packing);
    uint64_t allocated;
    for (size_t i = 0; i < request->public_key_count; i++) {
        if (!keys_add_public(&revision.recipients, request->public_keys[i])) {
            return false;
        }
    }
    if (!is_whole(image) || !revision_publish(image, &revision, &allocated)) {
        return false;
    }
    printf("Sealed %s for %zu key%s: %.1f MiB\n", image->directory, request->public_key_count, request->public_key_count > 1 ? "s" : "",
           in_mib(allocated));
    return true;
}

static bool is_signature(const char* part) {
    return strcmp(part, SIGNATURE_NAME) == 0;
}

static bool write_signature(const Image* image, const ImageWriter* writer, const void* key) {
    int fd = image_create_part(writer, SIGNATURE_NAME);
    progress_begin("Signing", download_offset(&image->manifest, image->manifest.parts + image->manifest.part_count));
    bool ok = fd >= 0 && signature_write(image->generation, &image->manifest, key, fd);
    progress_end();
    close(fd);
    return ok;
}

bool sign(Image* image, const Request* request) {
    SecretKey key;
    uint64_t allocated;
    if (!keys_read_secret(&key, request->key_file) || !is_whole(image)
            || !revision_publish(image, &(Revision) { .replaces = is_signature, .write = write_signature, .context = &key }, &allocated)) {
        return false;
    }
    printf("Signed %s with the key %s\n", image->directory, keys_name(key.public.signing));
    return true;
}
