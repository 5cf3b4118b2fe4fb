/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <sys/stat.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/download.h"
#include "image/image_layout.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "options.h"
#include "pages/checksum.h"
#include "restore/helper/helper.h"
#include "restore/open/opening.h"
#include "restore/open/store_files.h"
#include "restore/provide/cached_parts.h"
#include "util/cleanup.h"
#include "util/error.h"

static bool is_of_root(int directory, const char* name, Error* error) {
    struct stat status;
    if (fstatat(directory, name, &status, 0) == 0 && status.st_uid != 0) {
        return fail(error,
                    "it belongs to the user %u, whose code would run as root; restore it as that user, give it to root "
                    "with chown -R, or allow this with -XX:CRaCEngineOptions=as_root",
                    status.st_uid);
    }
    return true;
}

static bool check_owner(const Image* image, const Options* options, Error* error) {
    if (geteuid() != 0 || options->as_root || options->trust.count > 0) {
        return true;
    }
    int generation = image_generation(image);
    if (!is_of_root(generation, ".", error) || !is_of_root(generation, "../" MANIFEST_NAME, error)) {
        return false;
    }
    const Manifest* manifest = image_manifest(image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (!is_of_root(generation, manifest->parts[i].path, error)) {
            return false;
        }
    }
    return true;
}

static Image* open_in_directory(const char* path, const Options* options, Error* error) {
    SCOPED(Image)* image = image_open(path, error);
    if (image == NULL || !check_owner(image, options, error)) {
        return NULL;
    }
    return TAKE(image);
}

static Image* open_in_store(const char* url, const ImageKeys* keys, const Options* options, Helper* helper,
                            Error* error) {
    StoreFiles files;
    if (!helper_download(helper, url, keys, &files, error)) {
        return NULL;
    }
    uint64_t checksum = 0;
    checksum_file(files.manifest, 0, (uint64_t) lseek(files.manifest, 0, SEEK_END), &checksum);
    Image* image = store_files_open(&files, error);
    if (image != NULL) {
        const Manifest* manifest = image_manifest(image);
        OWNED char* entry = downloaded_name(checksum, download_size(manifest));
        cached_parts_follow_store(url, entry, manifest, options);
    }
    return image;
}

Image* opening_image(const char* place, const Options* options, Helper* helper, Error* error) {
    SCOPED(ImageKeys) keys = { 0 };
    if (!keys_read(&keys, &options->trust, options->key_file, error)) {
        return NULL;
    }
    SCOPED(Image)* image = NULL;
    if (is_store_url(place)) {
        image = open_in_store(place, &keys, options, helper, error);
    } else {
        image = open_in_directory(place, options, error);
    }
    if (image == NULL || !image_unlock(image, &keys, error)) {
        return NULL;
    }
    if (image_is_locked(image)) {
        fail(error, "it is sealed; give its secret key with -XX:CRaCEngineOptions=key_file=PATH");
        return NULL;
    }
    if (!image_is_sealed(image) && options->key_file != NULL) {
        fail(error, "it is not sealed, and a key was given for it; seal it, or restore without the key");
        return NULL;
    }
    return TAKE(image);
}
