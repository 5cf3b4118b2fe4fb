/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checksum.h"
#include "image_access.h"
#include "image_layout.h"
#include "image_reader.h"
#include "image_writer.h"
#include "packed_file.h"
#include "page_names.h"
#include "parallel.h"
#include "problem.h"
#include "sealing.h"
#include "stage.h"
#include "unpacked_cache.h"

static const char SIGNPOST_TEXT[] = "The image in this directory is described by " MANIFEST_NAME ".\n";

typedef bool (*Visitor)(int directory, const char* name, void* context);

static bool for_each_entry(int directory, Visitor visit, void* context) {
    struct dirent** entries;
    int count = scandirat(directory, ".", &entries, NULL, alphasort);
    if (count < 0) {
        return system_problem("cannot list the directory");
    }
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && (entries[i]->d_name[0] == '.' || visit(directory, entries[i]->d_name, context));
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

static bool write_new_file(const ImageWriter* writer, int directory, const char* name, const char* text) {
    int fd = create_file(directory, name);
    bool ok = (fd >= 0 && set_access(fd, &writer->access) && dprintf(fd, "%s", text) >= 0
               && (*text == '\0' || make_durable(writer, fd)))
           || system_problem("cannot write %s", name);
    if (fd >= 0) {
        close(fd);
    }
    return ok;
}

bool image_make_directory(const char* path) {
    char* prefix = format_text("%s", path);
    for (char* slash = strchr(prefix + 1, '/'); slash != NULL && slash[1] != '\0'; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(prefix, 0777);
        *slash = '/';
    }
    free(prefix);
    return mkdir(path, 0700) == 0 || errno == EEXIST || system_problem("cannot create the directory");
}

static bool remove_part(int generation, const char* name, void* unused) {
    if (strcmp(name, MARKER_NAME) != 0) {
        unlinkat(generation, name, 0);
    }
    return true;
}

/* Leaves alone what is not ours, the generation to keep, and one that a restore is opening. */
static bool remove_generation(int directory, const char* name, void* keep) {
    if (strncmp(name, GENERATION_PREFIX, strlen(GENERATION_PREFIX)) != 0 || strcmp(name, keep) == 0) {
        return true;
    }
    int generation = openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (generation < 0) {
        return true;
    }
    if (faccessat(generation, MARKER_NAME, F_OK, 0) == 0
            && (flock(generation, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) {
        for_each_entry(generation, remove_part, NULL);
        unlinkat(generation, MARKER_NAME, 0);
        unlinkat(directory, name, AT_REMOVEDIR);
    }
    close(generation);
    return true;
}

static bool may_replace_manifest(int directory) {
    char magic[sizeof(MANIFEST_MAGIC) - 1];
    int fd = openat(directory, MANIFEST_NAME, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return errno == ENOENT || system_problem("cannot read the " MANIFEST_NAME " that is there");
    }
    bool ours = read(fd, magic, sizeof(magic)) == sizeof(magic) && memcmp(magic, MANIFEST_MAGIC, sizeof(magic)) == 0;
    close(fd);
    return ours || problem("it holds a " MANIFEST_NAME " that Thaw JDK did not write; move that away");
}

/* A killed checkpoint leaves its generation behind, and the next may need the space. */
static void remove_unpublished(ImageWriter* writer, const char* path) {
    int generation = image_open(path, &writer->replaced);
    if (generation >= 0) {
        for_each_entry(writer->directory, remove_generation, writer->replaced.generation);
        close(generation);
    } else {
        manifest_free(&writer->replaced);
        if (faccessat(writer->directory, MANIFEST_NAME, F_OK, 0) != 0) {
            for_each_entry(writer->directory, remove_generation, "");
        }
    }
    stage_remove_abandoned(path);
}

bool image_begin(ImageWriter* writer, const char* path, MayWait may_wait) {
    writer->access = (struct stat) { .st_uid = (uid_t) -1, .st_gid = (gid_t) -1, .st_mode = 0600 };
    if (!image_make_directory(path)) {
        return false;
    }
    writer->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (writer->directory < 0) {
        return system_problem("cannot open the directory");
    }
    if (!directory_lock(writer->directory, LOCK_EX, may_wait) || !may_replace_manifest(writer->directory)) {
        return false;
    }
    remove_unpublished(writer, path);

    uint64_t id;
    if (getrandom(&id, sizeof(id), 0) != sizeof(id)) {
        return system_problem("cannot name a generation");
    }
    writer->name = format_text(GENERATION_PREFIX "%016" PRIx64, id);
    if (mkdirat(writer->directory, writer->name, 0700) != 0) {
        return system_problem("cannot write to the directory");
    }
    writer->generation = openat(writer->directory, writer->name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (writer->generation < 0 || !write_new_file(writer, writer->generation, MARKER_NAME, "")) {
        system_problem("cannot write to the directory");
        unlinkat(writer->directory, writer->name, AT_REMOVEDIR);
        return false;
    }
    return true;
}

bool image_inherit_access(ImageWriter* writer, int published) {
    struct stat folder;
    return (fstat(published, &folder) == 0 && set_access(writer->generation, &folder)
            && fstatat(writer->directory, MANIFEST_NAME, &writer->access, 0) == 0)
        || system_problem("cannot keep the image's permissions");
}

bool image_adopt_part(const ImageWriter* writer, const char* name, int fd) {
    return symlinkat(format_text("/proc/self/fd/%d", fd), writer->generation, name) == 0 || system_problem("cannot write %s", name);
}

static int create_in_memory(const ImageWriter* writer, const char* name) {
    int fd = memfd_create("part", MFD_CLOEXEC);
    return fd >= 0 && image_adopt_part(writer, name, fd) ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
}

static bool remove_own_part(int generation, const char* name) {
    char link[32] = "";
    if (readlinkat(generation, name, link, sizeof(link) - 1) > 0) {
        close(atoi(strrchr(link, '/') + 1));
    }
    return unlinkat(generation, name, 0) == 0 || system_problem("cannot remove %s", name);
}

int image_create_part(const ImageWriter* writer, const char* name) {
    int fd = writer->recipients.count > 0 ? create_in_memory(writer, name) : create_file(writer->generation, name);
    if (fd < 0) {
        system_problem("cannot write %s", name);
    }
    return fd;
}

bool image_write_pages(const ImageWriter* writer, const char* name, const PageSource* source, Codec codec, uint32_t chunk_size) {
    PackedOptions options = { .codec = codec, .chunk_size = chunk_size != 0 ? chunk_size : packed_default_chunk_size(codec),
                              .raw_above = PACKED_DEFAULT_RAW_ABOVE };
    int fd = image_create_part(writer, codec == CODEC_NONE ? name : packed_name(name));
    PageSink* sink = fd < 0 ? NULL
                   : codec == CODEC_NONE ? plain_sink(fd, name, source->size)
                   : packed_sink(fd, source->size, &options);
    return sink != NULL && pages_copy(source, sink);
}

typedef struct {
    const ImageWriter* writer;
    Codec codec;
} Packing;

static bool pack_in_place(int generation, const char* name, void* context) {
    Packing* packing = context;
    if (!holds_memory(name) || unpacked_name(name) != NULL) {
        return true;
    }
    PageSource* source = image_open_pages(generation, NULL, name);
    if (source == NULL) {
        return false;
    }
    bool ok = image_write_pages(packing->writer, name, source, packing->codec, 0);
    source->close(source);
    return ok && remove_own_part(generation, name);
}

bool image_pack(const ImageWriter* writer, Codec codec) {
    return codec == CODEC_NONE || for_each_entry(writer->generation, pack_in_place, &(Packing) { writer, codec });
}

/* Every fsync waits for the disk, so all files are sent on their way before the first. */
static bool start_writeback(int generation, const char* name, void* unused) {
    int fd = openat(generation, name, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        close(fd);
    }
    return true;
}

bool image_start_writeback(const ImageWriter* writer) {
    return writer->is_transient || for_each_entry(writer->generation, start_writeback, NULL);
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
    *part = (FileRecord) { .size = size, .path = format_text("%s", name) };
    return (finishing->writer->is_transient && holds_memory(name)) || checksum_file(fd, 0, size, &part->checksum);
}

static bool seal_part(int generation, const char* name, void* context) {
    const Finishing* finishing = context;
    if (strcmp(name, MARKER_NAME) == 0) {
        return true;
    }
    PageSource* plain = image_open_part(generation, NULL, name);
    if (plain == NULL) {
        return false;
    }
    int fd = create_file(generation, sealed_name(name));
    bool ok = ((fd >= 0 && list_part(finishing, name, plain->fd, plain->size)) || system_problem("cannot write %s", sealed_name(name)))
           && sealing_write(&finishing->key, name, plain, fd) && remove_own_part(generation, name);
    plain->close(plain);
    close(fd);
    return ok;
}

/* Returns NULL if it fails. */
static char* format_within_limit(const Manifest* manifest) {
    char* text = manifest_format(manifest);
    return strlen(text) <= MANIFEST_LIMIT || problem("the JVM depends on more files than a manifest of %d MiB can list", MANIFEST_LIMIT >> 20)
         ? text : NULL;
}

/* The manifest becomes a sealed part too, and another takes its place. */
static bool seal(Finishing* finishing) {
    ImageWriter* writer = finishing->writer;
    Manifest* outer = allocate(sizeof(*outer));
    *outer = (Manifest) { .version = MANIFEST_SEALED_VERSION, .generation = writer->name };
    char* text = sealing_begin(&finishing->key, outer, &writer->recipients) && for_each_entry(writer->generation, seal_part, finishing)
               ? format_within_limit(finishing->manifest) : NULL;
    int fd = text != NULL ? image_create_part(writer, MANIFEST_NAME) : -1;
    bool ok = fd >= 0 && (write_at(fd, text, strlen(text), 0) || system_problem("cannot write " MANIFEST_NAME))
           && seal_part(writer->generation, MANIFEST_NAME, finishing);
    close(fd);
    finishing->manifest = outer;
    return ok;
}

static bool finish_part(int generation, const char* name, void* context) {
    Finishing* finishing = context;
    struct stat status;
    int fd = openat(generation, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return system_problem("cannot open %s", name);
    }
    bool ok = fstat(fd, &status) == 0 && list_part(finishing, name, fd, (uint64_t) status.st_size);
    /* One with two names is published already, and must not change. */
    ok = ok && (status.st_nlink > 1 || set_access(fd, &finishing->writer->access)) && make_durable(finishing->writer, fd);
    if (ok) {
        finishing->writer->allocated += (uint64_t) status.st_blocks * 512;
    } else {
        system_problem("cannot write %s", name);
    }
    close(fd);
    return ok;
}

/* Sending a large file on its way takes nearly as long as writing it, and its checksum can be taken meanwhile. */
static bool finish_side_by_side(size_t task, void* context) {
    const Finishing* finishing = context;
    return task == 0 ? image_start_writeback(finishing->writer) : for_each_entry(finishing->writer->generation, finish_part, context);
}

static void forget_replaced(const ImageWriter* writer, const Manifest* published) {
    const char* places[] = { NULL, writer->cache };
    for (size_t i = 0; writer->replaced.part_count > 0 && i < COUNT(places); i++) {
        UnpackedCache cache;
        if (cache_open(&cache, places[i], false) && cache.directory >= 0) {
            cache_forget_replaced(&cache, &writer->replaced, published);
            close(cache.directory);
        }
    }
}

bool image_publish(ImageWriter* writer, Manifest* manifest) {
    Finishing finishing = { .writer = writer, .manifest = manifest };
    manifest->generation = format_text("%s", writer->name);
    if ((writer->recipients.count > 0 && !seal(&finishing)) || !parallel_run_on(2, 2, finish_side_by_side, &finishing)) {
        return false;
    }
    char* text = format_within_limit(finishing.manifest);
    bool written = text != NULL && write_new_file(writer, writer->generation, MANIFEST_NAME, text);
    free(text);
    if (!written) {
        return false;
    }
    if (!make_durable(writer, writer->generation)
            || renameat(writer->generation, MANIFEST_NAME, writer->directory, MANIFEST_NAME) != 0) {
        return system_problem("cannot publish the image");
    }

    /* The image is published: nothing below may fail the checkpoint. */
    write_new_file(writer, writer->directory, SIGNPOST_NAME, SIGNPOST_TEXT);
    if (make_durable(writer, writer->directory)) {
        for_each_entry(writer->directory, remove_generation, writer->name);
    }
    forget_replaced(writer, finishing.manifest);
    return true;
}

void image_abandon(ImageWriter* writer) {
    remove_generation(writer->directory, writer->name, "");
}
