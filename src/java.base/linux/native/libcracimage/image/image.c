/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Finds an image, and says what it is. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/download.h"
#include "image/image_layout.h"
#include "image/image_state.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "image/signature.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/directory_lock.h"
#include "util/error.h"
#include "util/file_io.h"

/* A checkpoint can replace the generation between the reading of the manifest and its opening. */
#define OPEN_ATTEMPTS 5

static Image* new_image(void) {
    Image* image = allocate(sizeof(*image));
    image->generation = -1;
    image->download = (Download){ .file = -1, .channel = -1 };
    image->manifest = &image->stored;
    return image;
}

static bool has_criu_core(int directory) {
    SCOPED(DIR)* entries = fdopendir(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    for (const struct dirent* entry; entries != NULL && (entry = readdir(entries)) != NULL;) {
        if (fnmatch("core-[0-9]*.img", entry->d_name, 0) == 0) {
            return true;
        }
    }
    return false;
}

static bool read_manifest(int directory, Manifest* manifest, Error* error) {
    SCOPED_FD fd = openat(directory, MANIFEST_NAME, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0) {
        return manifest_read(manifest, fd, error);
    }
    if (errno != ENOENT) {
        return fail_system(error, "cannot open " MANIFEST_NAME);
    }
    if (has_criu_core(directory)) {
        return fail(error, "it holds an image from another JDK or from CRIU itself; take the checkpoint with this JDK");
    }
    return fail(error, "it holds no image (there is no " MANIFEST_NAME "); take a checkpoint first");
}

static int open_directory(const char* path, Error* error) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        fail_system(error, "cannot open the directory");
    }
    return fd;
}

static int open_generation(int directory, const char* name, Error* error) {
    SCOPED_FD generation = openat(directory, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (generation >= 0) {
        /* A file system without locks still restores. */
        directory_lock(generation, LOCK_SH, NULL, IGNORE_ERROR);
        if (faccessat(generation, MARKER_NAME, F_OK, 0) == 0) {
            return take_descriptor(&generation);
        }
    }
    fail_system(error, "cannot open %s", name);
    return -1;
}

Image* image_open(const char* path, Error* error) {
    SCOPED_FD directory = open_directory(path, error);
    if (directory < 0) {
        return NULL;
    }
    SCOPED(Image)* image = new_image();
    image->directory = copy_text(path);
    for (int i = 0; i < OPEN_ATTEMPTS && image->generation < 0; i++) {
        Manifest_cleanup(&image->stored);
        if (!read_manifest(directory, &image->stored, error)) {
            return NULL;
        }
        image->generation = open_generation(directory, image->stored.generation, error);
    }
    if (image->generation < 0 || !image_verify_sizes(image, error)) {
        return NULL;
    }
    return TAKE(image);
}

bool image_peek(const char* path, Manifest* manifest, Error* error) {
    SCOPED_FD directory = open_directory(path, error);
    if (directory < 0) {
        return false;
    }
    return read_manifest(directory, manifest, error);
}

Image* image_in_generation(const Manifest* manifest, int generation) {
    Image* image = new_image();
    image->stored = manifest_copy(manifest);
    image->generation = fcntl(generation, F_DUPFD_CLOEXEC, 0);
    return image;
}

Image* image_in_download(const Manifest* manifest, Download download) {
    Image* image = new_image();
    image->stored = manifest_copy(manifest);
    image->download = download;
    return image;
}

void image_release_generation(Image* image) {
    descriptor_cleanup(&image->generation);
    image->generation = -1;
}

void image_close(Image* image) {
    image_release_generation(image);
    descriptor_cleanup(&image->download.file);
    descriptor_cleanup(&image->download.channel);
    if (image->signature != NULL) {
        signature_close(image->signature);
    }
    if (image->key != NULL) {
        explicit_bzero(image->key, sizeof(*image->key));
    }
    Manifest_cleanup(&image->stored);
    Manifest_cleanup(&image->unsealed);
    free(image->signature);
    free(image->key);
    free(image->directory);
    free(image);
}

void Image_cleanup(Image** image) {
    if (*image != NULL) {
        image_close(*image);
    }
}

const Manifest* image_manifest(const Image* image) {
    return image->manifest;
}

Manifest* image_edit_manifest(Image* image) {
    return image->manifest;
}

const Manifest* image_stored_manifest(const Image* image) {
    return &image->stored;
}

bool image_is_sealed(const Image* image) {
    return image->stored.recipient_count > 0;
}

bool image_is_locked(const Image* image) {
    return image->manifest->recipient_count > 0;
}

bool image_is_protected(const Image* image) {
    return image_is_sealed(image) || image->signature != NULL;
}

bool image_is_direct(const Image* image) {
    return image_download(image) == NULL && !image_is_protected(image);
}

const char* image_directory(const Image* image) {
    return image->directory;
}

int image_generation(const Image* image) {
    return image->generation;
}

const Download* image_download(const Image* image) {
    return image->download.file >= 0 ? &image->download : NULL;
}

void image_raise_descriptors(Image* image, int lowest) {
    image->generation = raise_descriptor(image->generation, lowest);
    image->download.file = raise_descriptor(image->download.file, lowest);
    image->download.channel = raise_descriptor(image->download.channel, lowest);
}

void image_watch_reads(Image* image, void (*note)(Section section, void* context), void* context) {
    image->note = note;
    image->context = context;
}
