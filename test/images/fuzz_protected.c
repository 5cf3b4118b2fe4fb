/* SPDX-License-Identifier: GPL-2.0-only */

/* For libFuzzer. The first byte chooses a reader, and the rest changes what that would accept. */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "image/sealing.h"
#include "image/signature.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/file_io.h"

#define SIZE 10000

static char content[SIZE];
static SecretKey secret;
static PublicKeys trusted;
static ImageKey key;
static Manifest manifest;
static int sealed, signature, part;

static int file_with(const void* bytes, size_t length) {
    int fd = memfd_create("input", 0);
    write_at(fd, bytes, length, 0);
    return fd;
}

static char* path_of(int fd) {
    static char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    return path;
}

static void require(bool ok) {
    if (!ok) {
        abort();
    }
}

int LLVMFuzzerInitialize(int* argc, char*** argv) {
    OWNED char* secret_text = NULL;
    OWNED char* public_text = NULL;
    keys_generate(&secret_text, &public_text);
    memset(content, 'x', SIZE);
    part = file_with(content, SIZE);
    manifest = (Manifest){ .version = MANIFEST_SEALED_VERSION, .generation = "g" };
    *APPEND(manifest.parts, manifest.part_count) = (FileRecord){ .size = SIZE, .path = format_text("%d", part) };
    sealed = file_with("", 0);
    signature = file_with("", 0);
    SCOPED(PageSource)* plain = plain_source(dup(part), "part", IGNORE_ERROR);
    require(keys_read_secret(&secret, path_of(file_with(secret_text, strlen(secret_text))), IGNORE_ERROR));
    require(keys_add_public(&trusted, path_of(file_with(public_text, strlen(public_text))), IGNORE_ERROR));
    require(sealing_begin(&key, &manifest, &trusted, IGNORE_ERROR));
    require(sealing_write(&key, "part", plain, sealed, IGNORE_ERROR));
    require(signature_write(open("/proc/self/fd", O_RDONLY), &manifest, &secret, signature, IGNORE_ERROR));
    return 0;
}

/* Each four bytes of the input flip bits at an offset, or cut or extend the file there. */
static PageSource* changed(int original, const uint8_t* data, size_t size) {
    char bytes[1 << 16] = "";
    size_t length = (size_t) pread(original, bytes, sizeof(bytes), 0);
    for (; size >= 4; data += 4, size -= 4) {
        size_t offset = data[0] | (size_t) data[1] << 8;
        bytes[offset] ^= (char) data[2];
        length = data[3] == 255 ? offset : length;
    }
    return plain_source(file_with(bytes, length), "the input", IGNORE_ERROR);
}

/* Whatever can be read must be what was written. */
static void read_all(PageSource* source) {
    char out[1 << 16];
    for (uint64_t offset = 0, length; source != NULL && offset < source->size; offset += length) {
        length = MIN(3000, source->size - offset);
        if (source->read(source, (Section){ offset, length }, out, IGNORE_ERROR)
            && (source->size != SIZE || memcmp(out, content + offset, length) != 0)) {
            abort();
        }
    }
    if (source != NULL) {
        source->close(source);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    int kind = size > 0 ? *data++ % 3 : -1;
    if (kind == 0) {
        read_all(sealed_source(&key, "part", changed(sealed, data, size - 1)));
    } else if (kind == 1) {
        Signature checked = { 0 };
        PageSource* stored = changed(signature, data, (size - 1) / 2);
        if (signature_read(&checked, stored, &manifest, &trusted, IGNORE_ERROR)) {
            read_all(signed_source(&checked, manifest.parts->path, changed(part, data + (size - 1) / 2, (size - 1) / 2),
                                   IGNORE_ERROR));
        }
        signature_close(&checked);
        stored->close(stored);
    } else if (kind == 2) {
        int fd = file_with(data, size - 1);
        keys_read_secret(&(SecretKey){ 0 }, path_of(fd), IGNORE_ERROR);
        close(fd);
    }
    return 0;
}
