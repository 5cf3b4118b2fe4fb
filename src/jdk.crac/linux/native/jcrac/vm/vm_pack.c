/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac vm pack and unpack. */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "images/packing.h"
#include "pages/codec.h"
#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_systems.h"
#include "util/proc_files.h"
#include "util/progress.h"
#include "vm/layers.h"
#include "vm/memory_file.h"

/* Such a chunk is read in one request, and a fault wastes little of it. */
#define DEFAULT_CHUNK_SIZE (8 << 10)

/* Operands in the wrong order must cost no file. */
static bool may_replace(const char* path, bool by_packed, Error* error) {
    struct stat status;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool fits = stat(path, &status) != 0
                || (fd >= 0 && S_ISREG(status.st_mode) && (status.st_size == 0 || packed_has_magic(fd) == by_packed));
    close(fd);
    if (!fits) {
        return fail(error, "%s exists, and is not a %s file; remove it first", path, by_packed ? "packed" : "memory");
    }
    return true;
}

/* Without options it is plain. */
static bool write_pages(const PageSource* source, int fd, const char* path, const PackedOptions* options,
                        Error* error) {
    if (options == NULL) {
        return pages_copy_to_file(source, dup(fd), path, error);
    }
    return pages_copy(source, packed_sink(dup(fd), source->size, options), error);
}

/* Sets errno when it fails. */
static bool put_in_place(int fd, bool has_name, const char* draft, const char* path) {
    OWNED char* unnamed = descriptor_path(fd);
    if (fsync(fd) != 0 || (!has_name && linkat(AT_FDCWD, unnamed, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) != 0)) {
        return false;
    }
    return rename(draft, path) == 0;
}

/* The file appears whole, so machines that run from an earlier one go on. */
static bool write_file(const PageSource* source, const char* path, const PackedOptions* options, uint64_t* allocated,
                       Error* error) {
    OWNED char* directory = parent_path(path);
    OWNED char* draft = format_text("%s/.jcrac-XXXXXX", directory);
    /* Where it can be without a name, an interruption leaves nothing. */
    SCOPED_FD unnamed = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    SCOPED_FD named = mkostemp(draft, O_CLOEXEC);
    if (named < 0) {
        return fail_system(error, "cannot write %s", path);
    }
    int fd = unnamed >= 0 && unlink(draft) == 0 ? unnamed : named;
    progress_begin(options != NULL ? "Packing" : "Unpacking", source->size);
    bool is_written = write_pages(source, fd, path, options, error);
    progress_end();
    if (is_written && !put_in_place(fd, fd == named, draft, path)) {
        is_written = fail_system(error, "cannot write %s", path);
    }
    unlink(draft);
    struct stat status = { 0 };
    fstat(fd, &status);
    *allocated = (uint64_t) status.st_blocks * 512;
    return is_written;
}

static bool choose_parent(PackedOptions* options, const char* parent, const char* layer, const Packing* packing,
                          Error* error) {
    options->parent = layers_open(parent, error);
    if (options->parent == NULL || !layers_have_room(parent, error)) {
        return false;
    }
    if (layers_include(parent, layer)) {
        return fail(error, "the layer would replace %s, which it needs as a parent", layer);
    }
    if (packing->chunk_size != 0 && packing->chunk_size != options->parent->unit) {
        return fail(error, "a layer has the chunk size of its parent, which is %" PRIu32 " KiB",
                    options->parent->unit >> 10);
    }
    options->chunk_size = options->parent->unit;
    options->parent_name = layers_name_parent(layer, parent, error);
    return options->parent_name != NULL;
}

static bool vm_pack(Invocation* invocation, Error* error) {
    const char *memory, *packed, *parent = NULL;
    Packing packing = DEFAULT_PACKING;
    int raw_above = PACKED_DEFAULT_RAW_ABOVE;
    const Option table[] = {
        COMPRESSION_OPTION(&packing),
        CHUNK_SIZE_OPTION(&packing),
        NUMBER_OPTION("raw-above", &raw_above, 0, 100),
        TEXT_OPTION("parent", &parent),
        END_OF_OPTIONS,
    };
    if (!take_options(invocation, table, error) || !take_two_operands(invocation, &memory, &packed, error)) {
        return false;
    }
    if (packing.codec == CODEC_NONE) {
        return fail(error, "the compression is lz4 or zstd; --raw-above 0 stores every chunk as it is");
    }
    PackedOptions options = {
        .codec = packing.codec,
        .chunk_size = packing.chunk_size != 0 ? packing.chunk_size : DEFAULT_CHUNK_SIZE,
        .raw_above = (uint32_t) raw_above,
    };
    if (parent != NULL && !choose_parent(&options, parent, packed, &packing, error)) {
        return false;
    }
    const PageSource* source = memory_file_open(memory, options.parent, error);
    if (source == NULL) {
        return false;
    }
    options.changes = source->fd;
    uint64_t allocated;
    if (!may_replace(packed, true, error) || !write_file(source, packed, &options, &allocated, error)) {
        return false;
    }
    printf("Packed %.1f MiB into %s: %.1f MiB\n", in_mib(source->size), packed, in_mib(allocated));
    return true;
}

static bool vm_unpack(Invocation* invocation, Error* error) {
    const char *packed, *memory;
    if (!take_options(invocation, NULL, error) || !take_two_operands(invocation, &packed, &memory, error)) {
        return false;
    }
    SCOPED(PageSource)* source = layers_open(packed, error);
    uint64_t allocated;
    if (source == NULL || !may_replace(memory, false, error) || !write_file(source, memory, NULL, &allocated, error)) {
        return false;
    }
    printf("Unpacked %.1f MiB into %s: %.1f MiB on disk\n", in_mib(source->size), memory, in_mib(allocated));
    return true;
}

const Command VM_PACK_COMMAND = {
    .name = "vm pack",
    .run = vm_pack,
    .help = "  vm pack [--parent PACKED] MEMORY PACKED\n"
            "      Compress it, or make a layer of a diff snapshot.\n"
            "      Also: --compression lz4|zstd, --chunk-size 8, --raw-above 87.\n",
};

const Command VM_UNPACK_COMMAND = {
    .name = "vm unpack",
    .run = vm_unpack,
    .help = "  vm unpack PACKED MEMORY\n",
};
