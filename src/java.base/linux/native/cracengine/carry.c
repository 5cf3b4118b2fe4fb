/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "carry.h"
#include "cracimage.h"
#include "own_files.h"

#define MAX_CARRIED 50000

static bool check_limits(const Inventory* inventory, uint64_t bytes, const char* path) {
    if (bytes > inventory->options->carry_bytes) {
        return problem("with %s, the JVM's temporary and deleted files take more than %s MiB; remove them in a Resource, "
                       "or give the engine option carry_limit=MIB or carry=false", path, inventory->options->carry_limit);
    }
    return inventory->manifest->carried_count <= MAX_CARRIED
        || problem("with %s, the JVM has more than %d temporary files; remove them in a Resource, "
                   "or give the engine option carry=false", path, MAX_CARRIED);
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
    file->path = format_text("%s", path);
    return file;
}

long carry_add_deleted(Inventory* inventory, const char* path, ino_t inode, uint64_t size, int fd) {
    Manifest* manifest = inventory->manifest;
    size_t i = 0;
    while (i < manifest->carried_count && (inventory->sources[i].inode != inode || strcmp(manifest->carried[i].path, path) != 0)) {
        i++;
    }
    if (i == manifest->carried_count) {
        char* source = fd < 0 ? NULL : inventory_proc(inventory, format_text("fd/%d", fd));
        add(inventory, "deleted", path, (Source) { source, inode })->size = size;
    } else if (inventory->sources[i].path == NULL) {
        manifest->carried[i].size = MAX(manifest->carried[i].size, size);
    }
    return check_limits(inventory, total_bytes(manifest), path) ? (long) i : -1;
}

typedef struct {
    Inventory* inventory;
    PathSet left_out;
    bool deep;
    uint64_t bytes;
} Gathering;

static WalkStep gather(const char* path, const struct stat* status, int depth, void* context) {
    Gathering* gathering = context;
    Inventory* inventory = gathering->inventory;
    if (path_set_find(&gathering->left_out, path) >= 0 || own_files_is_folder(path)) {
        return WALK_PAST;
    }
    if (path_set_find(&inventory->carried, path) < 0) {
        const char* kind = S_ISDIR(status->st_mode) ? "directory" : S_ISLNK(status->st_mode) ? "link" : "file";
        Carried* file = add(inventory, kind, path, (Source) { format_text("%s", path), status->st_ino });
        file->mode = status->st_mode & 07777;
        file->modified = (uint64_t) status->st_mtim.tv_sec * 1000000000 + (uint64_t) status->st_mtim.tv_nsec;
        file->size = S_ISDIR(status->st_mode) ? 0 : (uint64_t) status->st_size;
        path_set_add(&inventory->carried, file->path, 0);
        gathering->bytes += file->size;
    }
    return !check_limits(inventory, gathering->bytes, path) ? WALK_FAILED : gathering->deep ? WALK_ON : WALK_PAST;
}

static void add_own_paths(Manifest* manifest, const Message* request, CracKey key) {
    const char* path;
    for (size_t i = 0; (path = message_next(request, key, &i)) != NULL; ) {
        *APPEND(manifest->own, manifest->own_count) = (OwnPath) { key == CRAC_KEY_PINNED, format_text("%s", path) };
    }
}

void carry_add_own_paths(Inventory* inventory) {
    if (inventory->options->carry && !inventory->options->keep_pids) {
        add_own_paths(inventory->manifest, inventory->request, CRAC_KEY_OWN);
        add_own_paths(inventory->manifest, inventory->request, CRAC_KEY_PINNED);
        inventory->own = carried_own_paths(inventory->manifest);
    }
}

bool carry_add_temporary(Inventory* inventory) {
    Gathering gathering = { .inventory = inventory, .bytes = total_bytes(inventory->manifest) };
    const char* path;
    for (size_t i = 0; (path = message_next(inventory->request, CRAC_KEY_NOT_TEMPORARY, &i)) != NULL; ) {
        path_set_add(&gathering.left_out, path, 0);
    }
    for (size_t i = 0; i < inventory->logs.count; i++) {
        path_set_add(&gathering.left_out, inventory->logs.items[i], 0);
    }
    /* A directory whose content counts too ends with a slash. They come in order. */
    for (size_t i = 0; inventory->options->carry && (path = message_next(inventory->request, CRAC_KEY_TEMPORARY, &i)) != NULL; ) {
        gathering.deep = path[strlen(path) - 1] == '/';
        if (!walk(format_text("%.*s", (int) strlen(path) - gathering.deep, path), gather, &gathering)) {
            return false;
        }
    }
    return true;
}

/* The pages of a mapping that are past the end of its file cannot be read, and stay zeros. */
static bool copy_mapped(const Inventory* inventory, size_t index, int part) {
    const Manifest* manifest = inventory->manifest;
    int memory = open(inventory_proc(inventory, "mem"), O_RDONLY | O_CLOEXEC);
    bool ok = memory >= 0;
    for (const Remap* remap = manifest->remaps; ok && remap < manifest->remaps + manifest->remap_count; remap++) {
        char page[PAGE_BYTES];
        uint64_t place = manifest->carried[index].offset + remap->offset;
        for (uint64_t done = 0; ok && remap->carried == index && remap->start + done < remap->end
                                && read_at(memory, page, sizeof(page), remap->start + done); done += sizeof(page)) {
            ok = write_sparse_at(part, page, sizeof(page), place + done);
        }
    }
    close(memory);
    return ok;
}

static bool copy_content(const Inventory* inventory, size_t index, int part) {
    const Carried* file = &inventory->manifest->carried[index];
    const char* source = inventory->sources[index].path;
    if (file->size == 0) {
        return true;
    } else if (source == NULL) {
        return copy_mapped(inventory, index, part);
    } else if (carried_is(file, "link")) {
        char target[PATH_MAX];
        return readlink(source, target, sizeof(target)) == (ssize_t) file->size && write_at(part, target, file->size, file->offset);
    }
    int fd = open(source, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return fd >= 0 && copy_sparse(fd, (Section) { 0, file->size }, part, file->offset) && close(fd) == 0;
}

bool carry_write(const Inventory* inventory, const ImageWriter* writer) {
    const Manifest* manifest = inventory->manifest;
    if (manifest->carried_count == 0) {
        return true;
    }
    int part = image_create_part(writer, CARRIED_NAME);
    bool ok = part >= 0 && (ftruncate(part, (off_t) total_bytes(manifest)) == 0 || system_problem("cannot write " CARRIED_NAME));
    uint64_t offset = 0;
    for (size_t i = 0; ok && i < manifest->carried_count; i++) {
        Carried* file = &manifest->carried[i];
        file->offset = offset;
        offset += file->size;
        ok = (copy_content(inventory, i, part) && checksum_file(part, file->offset, file->size, &file->checksum))
          || system_problem("cannot carry the temporary file %s", file->path);
    }
    close(part);
    return ok;
}
