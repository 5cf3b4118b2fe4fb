/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "host/carried.h"
#include "host/walk.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "inventory/carry.h"
#include "inventory/inventory.h"
#include "pages/checksum.h"
#include "restore/provide/own_files.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/path_set.h"

#define MAX_CARRIED 50000

static bool check_limits(const Inventory* inventory, uint64_t bytes, const char* path, Error* error) {
    if (bytes > inventory->options->carry_bytes) {
        return fail(error,
                    "with %s, the JVM's temporary and deleted files take more than %s MiB; remove them in a Resource, "
                    "or give the engine option carry_limit=MIB or carry=false",
                    path, inventory->options->carry_limit);
    }
    if (inventory->manifest->carried_count > MAX_CARRIED) {
        return fail(error,
                    "with %s, the JVM has more than %d temporary files; remove them in a Resource, "
                    "or give the engine option carry=false",
                    path, MAX_CARRIED);
    }
    return true;
}

static uint64_t total_bytes(const Manifest* manifest) {
    uint64_t total = 0;
    for (size_t i = 0; i < manifest->carried_count; i++) {
        total += manifest->carried[i].size;
    }
    return total;
}

static Carried* add(Inventory* inventory, const char* kind, const char* path, Source source) {
    Carried* file = APPEND(inventory->manifest->carried, inventory->manifest->carried_count);
    *APPEND(inventory->sources, inventory->source_count) = source;
    strcpy(file->kind, kind);
    file->path = copy_text(path);
    return file;
}

long carry_add_deleted(Inventory* inventory, const char* path, ino_t inode, uint64_t size, int fd, Error* error) {
    Manifest* manifest = inventory->manifest;
    size_t i = 0;
    while (i < manifest->carried_count
           && (inventory->sources[i].inode != inode || strcmp(manifest->carried[i].path, path) != 0)) {
        i++;
    }
    if (i == manifest->carried_count) {
        char* source = fd < 0 ? NULL : inventory_proc(inventory, format_text("fd/%d", fd));
        add(inventory, "deleted", path, (Source){ source, inode })->size = size;
    } else if (inventory->sources[i].path == NULL) {
        manifest->carried[i].size = MAX(manifest->carried[i].size, size);
    }
    return check_limits(inventory, total_bytes(manifest), path, error) ? (long) i : -1;
}

typedef struct {
    Inventory* inventory;
    PathSet left_out;
    bool deep;
    uint64_t bytes;
} Gathering;

static const char* kind_of(const struct stat* status) {
    if (S_ISDIR(status->st_mode)) {
        return "directory";
    }
    return S_ISLNK(status->st_mode) ? "link" : "file";
}

static WalkStep gather(const char* path, const struct stat* status, int depth, void* context, Error* error) {
    Gathering* gathering = context;
    Inventory* inventory = gathering->inventory;
    if (path_set_find(&gathering->left_out, path) >= 0 || own_files_is_folder(path)) {
        return WALK_PAST;
    }
    if (path_set_find(&inventory->carried, path) < 0) {
        Carried* file = add(inventory, kind_of(status), path, (Source){ copy_text(path), status->st_ino });
        file->mode = status->st_mode & 07777;
        file->modified = (uint64_t) nanos_of(status->st_mtim);
        file->size = S_ISDIR(status->st_mode) ? 0 : (uint64_t) status->st_size;
        path_set_add(&inventory->carried, file->path, 0);
        gathering->bytes += file->size;
    }
    if (!check_limits(inventory, gathering->bytes, path, error)) {
        return WALK_FAILED;
    }
    return gathering->deep ? WALK_ON : WALK_PAST;
}

static void add_own_paths(Manifest* manifest, const Message* request, CracKey key) {
    const char* path;
    for (size_t i = 0; (path = message_next(request, key, &i)) != NULL;) {
        *APPEND(manifest->own, manifest->own_count) = (OwnPath){ key == CRAC_KEY_PINNED, copy_text(path) };
    }
}

void carry_add_own_paths(Inventory* inventory) {
    if (inventory->options->carry && !inventory->options->keep_pids) {
        add_own_paths(inventory->manifest, inventory->request, CRAC_KEY_OWN);
        add_own_paths(inventory->manifest, inventory->request, CRAC_KEY_PINNED);
        inventory->own = carried_own_paths(inventory->manifest);
    }
}

bool carry_add_temporary(Inventory* inventory, Error* error) {
    Gathering gathering = { .inventory = inventory, .bytes = total_bytes(inventory->manifest) };
    const char* path;
    for (size_t i = 0; (path = message_next(inventory->request, CRAC_KEY_NOT_TEMPORARY, &i)) != NULL;) {
        path_set_add(&gathering.left_out, path, 0);
    }
    for (size_t i = 0; i < inventory->logs.count; i++) {
        path_set_add(&gathering.left_out, inventory->logs.items[i], 0);
    }
    /* A directory whose content counts too ends with a slash. They come in order. */
    for (size_t i = 0;
         inventory->options->carry && (path = message_next(inventory->request, CRAC_KEY_TEMPORARY, &i)) != NULL;) {
        gathering.deep = path[strlen(path) - 1] == '/';
        if (!walk(format_text("%.*s", (int) strlen(path) - gathering.deep, path), gather, &gathering, error)) {
            return false;
        }
    }
    return true;
}

static bool copy_remap(int memory, const Remap* remap, int part, uint64_t place) {
    char page[PAGE_BYTES];
    for (uint64_t done = 0; remap->start + done < remap->end; done += sizeof(page)) {
        /* The pages of a mapping that are past the end of its file cannot be read, and stay zeros. */
        if (!read_at(memory, page, sizeof(page), remap->start + done)) {
            break;
        }
        if (!write_sparse_at(part, page, sizeof(page), place + done)) {
            return false;
        }
    }
    return true;
}

static bool copy_mapped(const Inventory* inventory, size_t index, int part) {
    const Manifest* manifest = inventory->manifest;
    SCOPED_FD memory = open(inventory_proc(inventory, "mem"), O_RDONLY | O_CLOEXEC);
    if (memory < 0) {
        return false;
    }
    for (size_t i = 0; i < manifest->remap_count; i++) {
        const Remap* remap = &manifest->remaps[i];
        if (remap->carried == index
            && !copy_remap(memory, remap, part, manifest->carried[index].offset + remap->offset)) {
            return false;
        }
    }
    return true;
}

static bool copy_content(const Inventory* inventory, size_t index, int part) {
    const Carried* file = &inventory->manifest->carried[index];
    const char* source = inventory->sources[index].path;
    if (file->size == 0) {
        return true;
    }
    if (source == NULL) {
        return copy_mapped(inventory, index, part);
    }
    if (carried_is(file, "link")) {
        char target[PATH_MAX];
        return readlink(source, target, sizeof(target)) == (ssize_t) file->size
               && write_at(part, target, file->size, file->offset);
    }
    SCOPED_FD fd = open(source, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return fd >= 0 && copy_sparse(fd, (Section){ 0, file->size }, part, file->offset);
}

bool carry_write(const Inventory* inventory, const ImageWriter* writer, Error* error) {
    const Manifest* manifest = inventory->manifest;
    if (manifest->carried_count == 0) {
        return true;
    }
    SCOPED_FD part = image_create_part(writer, CARRIED_NAME, error);
    if (part < 0) {
        return false;
    }
    if (ftruncate(part, (off_t) total_bytes(manifest)) != 0) {
        return fail_system(error, "cannot write " CARRIED_NAME);
    }
    uint64_t offset = 0;
    for (size_t i = 0; i < manifest->carried_count; i++) {
        Carried* file = &manifest->carried[i];
        file->offset = offset;
        offset += file->size;
        if (!copy_content(inventory, i, part) || !checksum_file(part, file->offset, file->size, &file->checksum)) {
            return fail_system(error, "cannot carry the temporary file %s", file->path);
        }
    }
    return true;
}
