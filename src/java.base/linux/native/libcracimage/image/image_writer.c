/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/sealing.h"
#include "image/stage.h"
#include "image/unpacked_cache.h"
#include "pages/checksum.h"
#include "pages/codec.h"
#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/directory_lock.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

static const char SIGNPOST_TEXT[] = "The image in this directory is described by " MANIFEST_NAME ".\n";

typedef bool (*Visitor)(int directory, const char* name, void* context, Error* error);

static bool for_each_entry(int directory, Visitor visit, void* context, Error* error) {
    struct dirent** entries;
    int count = scandirat(directory, ".", &entries, NULL, alphasort);
    if (count < 0) {
        return fail_system(error, "cannot list the directory");
    }
    bool ok = true;
    for (int i = 0; i < count; i++) {
        if (ok && entries[i]->d_name[0] != '.') {
            ok = visit(directory, entries[i]->d_name, context, error);
        }
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* Who may not give a file away can still give it to the group. A group that it cannot have gets no access. */
static bool set_access(int fd, const struct stat* access) {
    bool has_group = fchown(fd, access->st_uid, access->st_gid) == 0 || fchown(fd, (uid_t) -1, access->st_gid) == 0;
    return fchmod(fd, access->st_mode & (has_group ? 0777 : 0707)) == 0;
}

static bool make_durable(const ImageWriter* writer, int fd) {
    return writer->is_transient || fsync(fd) == 0;
}

static int create_file(int directory, const char* name) {
    return openat(directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool write_new_file(const ImageWriter* writer, int directory, const char* name, const char* text, Error* error) {
    SCOPED_FD fd = create_file(directory, name);
    if (fd < 0 || !set_access(fd, &writer->access) || dprintf(fd, "%s", text) < 0) {
        return fail_system(error, "cannot write %s", name);
    }
    if (*text != '\0' && !make_durable(writer, fd)) {
        return fail_system(error, "cannot write %s", name);
    }
    return true;
}

bool image_make_directory(const char* path, Error* error) {
    OWNED char* prefix = copy_text(path);
    for (char* slash = strchr(prefix + 1, '/'); slash != NULL && slash[1] != '\0'; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(prefix, 0777);
        *slash = '/';
    }
    if (mkdir(path, 0700) != 0 && errno != EEXIST) {
        return fail_system(error, "cannot create the directory");
    }
    return true;
}

static bool remove_part(int generation, const char* name, void* unused, Error* error) {
    if (strcmp(name, MARKER_NAME) != 0) {
        unlinkat(generation, name, 0);
    }
    return true;
}

/* Leaves alone what is not ours, the generation to keep, and one that a restore is opening. */
static bool remove_generation(int directory, const char* name, void* keep, Error* error) {
    if (strncmp(name, GENERATION_PREFIX, strlen(GENERATION_PREFIX)) != 0 || strcmp(name, keep) == 0) {
        return true;
    }
    SCOPED_FD generation = openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (generation < 0) {
        return true;
    }
    if (faccessat(generation, MARKER_NAME, F_OK, 0) == 0
        && (flock(generation, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) {
        for_each_entry(generation, remove_part, NULL, IGNORE_ERROR);
        unlinkat(generation, MARKER_NAME, 0);
        unlinkat(directory, name, AT_REMOVEDIR);
    }
    return true;
}

static bool may_replace_manifest(int directory, Error* error) {
    char magic[sizeof(MANIFEST_MAGIC) - 1];
    SCOPED_FD fd = openat(directory, MANIFEST_NAME, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        if (errno != ENOENT) {
            return fail_system(error, "cannot read the " MANIFEST_NAME " that is there");
        }
        return true;
    }
    bool ours = read(fd, magic, sizeof(magic)) == sizeof(magic) && memcmp(magic, MANIFEST_MAGIC, sizeof(magic)) == 0;
    if (!ours) {
        return fail(error, "it holds a " MANIFEST_NAME " that Thaw JDK did not write; move that away");
    }
    return true;
}

/* A killed checkpoint leaves its generation behind, and the next may need the space. */
static void remove_unpublished(ImageWriter* writer, const char* path) {
    if (image_peek(path, &writer->replaced, IGNORE_ERROR)) {
        for_each_entry(writer->directory, remove_generation, writer->replaced.generation, IGNORE_ERROR);
    } else {
        Manifest_cleanup(&writer->replaced);
        if (faccessat(writer->directory, MANIFEST_NAME, F_OK, 0) != 0) {
            for_each_entry(writer->directory, remove_generation, "", IGNORE_ERROR);
        }
    }
    stage_remove_abandoned(path, &writer->warnings);
}

bool image_begin(ImageWriter* writer, const char* path, MayWait may_wait, Error* error) {
    writer->directory = -1;
    writer->generation = -1;
    writer->access = (struct stat){ .st_uid = (uid_t) -1, .st_gid = (gid_t) -1, .st_mode = 0600 };
    if (!image_make_directory(path, error)) {
        return false;
    }
    writer->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (writer->directory < 0) {
        return fail_system(error, "cannot open the directory");
    }
    if (!directory_lock(writer->directory, LOCK_EX, may_wait, error)
        || !may_replace_manifest(writer->directory, error)) {
        return false;
    }
    remove_unpublished(writer, path);

    uint64_t id;
    if (getrandom(&id, sizeof(id), 0) != sizeof(id)) {
        return fail_system(error, "cannot name a generation");
    }
    writer->name = format_text(GENERATION_PREFIX "%016" PRIx64, id);
    if (mkdirat(writer->directory, writer->name, 0700) != 0) {
        return fail_system(error, "cannot write to the directory");
    }
    writer->generation = openat(writer->directory, writer->name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (writer->generation < 0 || !write_new_file(writer, writer->generation, MARKER_NAME, "", error)) {
        fail_system(error, "cannot write to the directory");
        unlinkat(writer->directory, writer->name, AT_REMOVEDIR);
        return false;
    }
    return true;
}

bool image_inherit_access(ImageWriter* writer, int published, Error* error) {
    struct stat folder;
    if (fstat(published, &folder) != 0 || !set_access(writer->generation, &folder)
        || fstatat(writer->directory, MANIFEST_NAME, &writer->access, 0) != 0) {
        return fail_system(error, "cannot keep the image's permissions");
    }
    return true;
}

bool image_adopt_part(const ImageWriter* writer, const char* name, int fd, Error* error) {
    OWNED char* path = descriptor_path(fd);
    if (symlinkat(path, writer->generation, name) != 0) {
        return fail_system(error, "cannot write %s", name);
    }
    return true;
}

static int create_in_memory(const ImageWriter* writer, const char* name) {
    int fd = memfd_create("part", MFD_CLOEXEC);
    if (fd < 0 || !image_adopt_part(writer, name, fd, IGNORE_ERROR)) {
        return -1;
    }
    return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

static bool remove_own_part(int generation, const char* name, Error* error) {
    char link[32] = "";
    if (readlinkat(generation, name, link, sizeof(link) - 1) > 0) {
        close(atoi(strrchr(link, '/') + 1));
    }
    if (unlinkat(generation, name, 0) != 0) {
        return fail_system(error, "cannot remove %s", name);
    }
    return true;
}

static bool remove_if_fitting(int generation, const char* name, void* pattern, Error* error) {
    if (holds_memory(name) || fnmatch(pattern, name, 0) != 0) {
        return true;
    }
    return remove_own_part(generation, name, error);
}

bool image_remove_parts(const ImageWriter* writer, const char* pattern, Error* error) {
    return for_each_entry(writer->generation, remove_if_fitting, (void*) pattern, error);
}

int image_create_part(const ImageWriter* writer, const char* name, Error* error) {
    int fd = writer->recipients.count > 0 ? create_in_memory(writer, name) : create_file(writer->generation, name);
    if (fd < 0) {
        fail_system(error, "cannot write %s", name);
    }
    return fd;
}

bool image_write_pages(const ImageWriter* writer, const char* name, const PageSource* source, Codec codec,
                       uint32_t chunk_size, Error* error) {
    OWNED char* part = codec == CODEC_NONE ? copy_text(name) : packed_name(name);
    int fd = image_create_part(writer, part, error);
    if (fd < 0) {
        return false;
    }
    if (codec == CODEC_NONE) {
        return pages_copy_to_file(source, fd, name, error);
    }
    PackedOptions options = {
        .codec = codec,
        .chunk_size = chunk_size != 0 ? chunk_size : packed_default_chunk_size(codec),
        .raw_above = PACKED_DEFAULT_RAW_ABOVE,
    };
    return pages_copy(source, packed_sink(fd, source->size, &options), error);
}

typedef struct {
    const ImageWriter* writer;
    Codec codec;
} Packing;

static PageSource* open_own_part(int generation, const char* name, Error* error) {
    return plain_source(openat(generation, name, O_RDONLY | O_CLOEXEC), name, error);
}

static bool pack_in_place(int generation, const char* name, void* context, Error* error) {
    Packing* packing = context;
    if (!holds_memory(name) || is_packed_name(name)) {
        return true;
    }
    SCOPED(PageSource)* source = open_own_part(generation, name, error);
    if (source == NULL || !image_write_pages(packing->writer, name, source, packing->codec, 0, error)) {
        return false;
    }
    return remove_own_part(generation, name, error);
}

bool image_pack(const ImageWriter* writer, Codec codec, Error* error) {
    if (codec == CODEC_NONE) {
        return true;
    }
    return for_each_entry(writer->generation, pack_in_place, &(Packing){ writer, codec }, error);
}

/* Every fsync waits for the disk, so all files are sent on their way before the first. */
static bool start_writeback(int generation, const char* name, void* unused, Error* error) {
    int fd = openat(generation, name, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        close(fd);
    }
    return true;
}

bool image_start_writeback(const ImageWriter* writer, Error* error) {
    if (writer->is_transient) {
        return true;
    }
    return for_each_entry(writer->generation, start_writeback, NULL, error);
}

typedef struct {
    ImageWriter* writer;
    Manifest* manifest;
    ImageKey key;
} Finishing;

/* A part that comes from an earlier generation keeps its checksum, so that damage stays visible. */
static bool list_part(const Finishing* finishing, const char* name, int fd, uint64_t size) {
    if (manifest_find_part(finishing->manifest, name) != NULL) {
        return true;
    }
    FileRecord* part = APPEND(finishing->manifest->parts, finishing->manifest->part_count);
    *part = (FileRecord){ .size = size, .path = copy_text(name) };
    return (finishing->writer->is_transient && holds_memory(name)) || checksum_file(fd, 0, size, &part->checksum);
}

static bool seal_part(int generation, const char* name, void* context, Error* error) {
    const Finishing* finishing = context;
    if (strcmp(name, MARKER_NAME) == 0) {
        return true;
    }
    SCOPED(PageSource)* plain = open_own_part(generation, name, error);
    if (plain == NULL) {
        return false;
    }
    OWNED char* sealed = sealed_name(name);
    SCOPED_FD fd = create_file(generation, sealed);
    if (fd < 0 || !list_part(finishing, name, plain->fd, plain->size)) {
        return fail_system(error, "cannot write %s", sealed);
    }
    if (!sealing_write(&finishing->key, name, plain, fd, error)) {
        return false;
    }
    return remove_own_part(generation, name, error);
}

/* Returns NULL if it fails. */
static char* format_within_limit(const Manifest* manifest, Error* error) {
    OWNED char* text = manifest_format(manifest);
    if (strlen(text) > MANIFEST_LIMIT) {
        fail(error, "the JVM depends on more files than a manifest of %d MiB can list", MANIFEST_LIMIT >> 20);
        return NULL;
    }
    return TAKE(text);
}

/* The manifest becomes a sealed part too, and another takes its place. */
static bool seal(Finishing* finishing, Manifest* outer, Error* error) {
    ImageWriter* writer = finishing->writer;
    *outer = (Manifest){ .version = MANIFEST_SEALED_VERSION, .generation = copy_text(writer->name) };
    if (!sealing_begin(&finishing->key, outer, &writer->recipients, error)) {
        return false;
    }
    if (!for_each_entry(writer->generation, seal_part, finishing, error)) {
        return false;
    }
    OWNED char* text = format_within_limit(finishing->manifest, error);
    if (text == NULL) {
        return false;
    }
    SCOPED_FD fd = image_create_part(writer, MANIFEST_NAME, error);
    if (fd < 0) {
        return false;
    }
    if (!write_at(fd, text, strlen(text), 0)) {
        return fail_system(error, "cannot write " MANIFEST_NAME);
    }
    if (!seal_part(writer->generation, MANIFEST_NAME, finishing, error)) {
        return false;
    }
    finishing->manifest = outer;
    return true;
}

static bool finish_part(int generation, const char* name, void* context, Error* error) {
    Finishing* finishing = context;
    struct stat status;
    SCOPED_FD fd = openat(generation, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return fail_system(error, "cannot open %s", name);
    }
    if (fstat(fd, &status) != 0 || !list_part(finishing, name, fd, (uint64_t) status.st_size)) {
        return fail_system(error, "cannot write %s", name);
    }
    /* One with two names is published already, and must not change. */
    bool has_access = status.st_nlink > 1 || set_access(fd, &finishing->writer->access);
    if (!has_access || !make_durable(finishing->writer, fd)) {
        return fail_system(error, "cannot write %s", name);
    }
    finishing->writer->allocated += (uint64_t) status.st_blocks * 512;
    return true;
}

/* Sending a large file on its way takes nearly as long as writing it, and its checksum can be taken meanwhile. */
static bool finish_side_by_side(size_t task, void* context, Error* error) {
    const Finishing* finishing = context;
    if (task == 0) {
        return image_start_writeback(finishing->writer, error);
    }
    return for_each_entry(finishing->writer->generation, finish_part, context, error);
}

static void forget_replaced(const ImageWriter* writer, const Manifest* published) {
    const char* places[] = { NULL, writer->cache };
    for (size_t i = 0; writer->replaced.part_count > 0 && i < COUNT(places); i++) {
        SCOPED(UnpackedCache) cache = NO_CACHE;
        if (cache_open(&cache, places[i], false, IGNORE_ERROR) && cache.directory >= 0) {
            cache_forget_replaced(&cache, &writer->replaced, published);
        }
    }
}

bool image_publish(ImageWriter* writer, Manifest* manifest, Error* error) {
    Finishing finishing = { .writer = writer, .manifest = manifest };
    free(manifest->generation);
    manifest->generation = copy_text(writer->name);
    SCOPED(Manifest) outer = { 0 };
    if (writer->recipients.count > 0 && !seal(&finishing, &outer, error)) {
        return false;
    }
    if (!parallel_run_on(2, 2, finish_side_by_side, &finishing, error)) {
        return false;
    }
    OWNED char* text = format_within_limit(finishing.manifest, error);
    if (text == NULL || !write_new_file(writer, writer->generation, MANIFEST_NAME, text, error)) {
        return false;
    }
    if (!make_durable(writer, writer->generation)
        || renameat(writer->generation, MANIFEST_NAME, writer->directory, MANIFEST_NAME) != 0) {
        return fail_system(error, "cannot publish the image");
    }

    /* The image is published: nothing below may fail the checkpoint. */
    write_new_file(writer, writer->directory, SIGNPOST_NAME, SIGNPOST_TEXT, IGNORE_ERROR);
    if (manifest->tool != NULL) {
        unlinkat(writer->directory, CRAC_TOOL_FILE, 0);
        write_new_file(writer, writer->directory, CRAC_TOOL_FILE, basename(manifest->tool), IGNORE_ERROR);
    }
    if (make_durable(writer, writer->directory)) {
        for_each_entry(writer->directory, remove_generation, writer->name, IGNORE_ERROR);
    }
    forget_replaced(writer, finishing.manifest);
    return true;
}

void image_abandon(ImageWriter* writer) {
    remove_generation(writer->directory, writer->name, "", IGNORE_ERROR);
}

void ImageWriter_cleanup(ImageWriter* writer) {
    descriptor_cleanup(&writer->generation);
    descriptor_cleanup(&writer->directory);
    writer->generation = -1;
    writer->directory = -1;
    free(TAKE(writer->name));
    Manifest_cleanup(&writer->replaced);
    Strings_cleanup(&writer->warnings);
}
