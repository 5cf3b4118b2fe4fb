/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac vm pack, unpack, inspect and verify. */

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "layers.h"
#include "memory_file.h"
#include "recording.h"

/* Such a chunk is read in one request, and a fault wastes little of it. */
#define DEFAULT_CHUNK_SIZE (8 << 10)

/* Operands in the wrong order must cost no file. */
static bool may_replace(const char* path, bool by_packed) {
    struct stat status;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool fits = stat(path, &status) != 0
             || (fd >= 0 && S_ISREG(status.st_mode) && (status.st_size == 0 || packed_has_magic(fd) == by_packed));
    close(fd);
    return fits || problem("%s exists, and is not a %s file; remove it first", path, by_packed ? "packed" : "memory");
}

/* The file appears whole, so machines that run from an earlier one go on. Without options it is plain. */
static bool write_file(const PageSource* source, const char* path, const PackedOptions* options, uint64_t* allocated) {
    char* draft = format_text("%s/.jcrac-XXXXXX", dirname(format_text("%s", path)));
    /* Where it can be without a name, an interruption leaves nothing. */
    int unnamed = open(dirname(format_text("%s", path)), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600), named = mkostemp(draft, O_CLOEXEC);
    if (named < 0) {
        return system_problem("cannot write %s", path);
    }
    int fd = unnamed >= 0 && unlink(draft) == 0 ? unnamed : named;
    PageSink* sink = options != NULL ? packed_sink(dup(fd), source->size, options) : plain_sink(dup(fd), path, source->size);
    progress_begin(options != NULL ? "Packing" : "Unpacking", source->size);
    bool ok = sink != NULL && pages_copy(source, sink);
    progress_end();
    struct stat status = { 0 };
    ok = ok && ((fsync(fd) == 0 && fstat(fd, &status) == 0
                 && (fd == named || linkat(AT_FDCWD, format_text("/proc/self/fd/%d", fd), AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0)
                 && rename(draft, path) == 0)
                || system_problem("cannot write %s", path));
    unlink(draft);
    *allocated = (uint64_t) status.st_blocks * 512;
    return ok;
}

static bool choose_parent(PackedOptions* options, const Request* request) {
    if ((options->parent = layers_open(request->parent)) == NULL || !layers_have_room(request->parent)) {
        return false;
    } else if (layers_include(request->parent, request->destination)) {
        return problem("the layer would replace %s, which it needs as a parent", request->destination);
    } else if (request->chunk_size != 0 && request->chunk_size != options->parent->unit) {
        return problem("a layer has the chunk size of its parent, which is %" PRIu32 " KiB", options->parent->unit >> 10);
    }
    options->chunk_size = options->parent->unit;
    return (options->parent_name = layers_name_parent(request->destination, request->parent)) != NULL;
}

bool vm_pack(Image* file, const Request* request) {
    PackedOptions options = { .codec = request->codec, .raw_above = (uint32_t) request->raw_above,
                              .chunk_size = request->chunk_size != 0 ? request->chunk_size : DEFAULT_CHUNK_SIZE };
    if (request->codec == CODEC_NONE) {
        return problem("the compression is lz4 or zstd; --raw-above 0 stores every chunk as it is");
    } else if (request->parent != NULL && !choose_parent(&options, request)) {
        return false;
    }
    const PageSource* source = memory_file_open(file->directory, options.parent);
    uint64_t allocated;
    options.changes = source != NULL ? source->fd : -1;
    if (source == NULL || !may_replace(request->destination, true) || !write_file(source, request->destination, &options, &allocated)) {
        return false;
    }
    printf("Packed %.1f MiB into %s: %.1f MiB\n", in_mib(source->size), request->destination, in_mib(allocated));
    return true;
}

bool vm_unpack(Image* file, const Request* request) {
    const PageSource* source = layers_open(file->directory);
    uint64_t allocated;
    if (source == NULL || !may_replace(request->destination, false) || !write_file(source, request->destination, NULL, &allocated)) {
        return false;
    }
    printf("Unpacked %.1f MiB into %s: %.1f MiB on disk\n", in_mib(source->size), request->destination, in_mib(allocated));
    return true;
}

enum { ZERO, RAW, COMPRESSED, INHERITED, KINDS };

static const char* const KIND_NAMES[KINDS] = { "zero", "raw", "compressed", "inherited" };

typedef struct {
    uint64_t memory, stored;
} Share;

static bool count_chunks(const PageSource* source, Share* shares) {
    if (!packed_load_index(source)) {
        return false;
    }
    for (uint64_t offset = 0; offset < source->size; offset += source->unit) {
        Piece piece = source->piece_at(source, offset);
        int kind = packed_inherits(source, offset) ? INHERITED : piece.stored == 0 ? ZERO : piece.stored == piece.length ? RAW : COMPRESSED;
        shares[kind].memory += piece.length;
        shares[kind].stored += kind == INHERITED ? 0 : piece.stored;
    }
    return true;
}

static void print_json(const PageSource* source, const Share* shares, const Recording* recording) {
    const PackedFacts* facts = packed_facts(source);
    printf("{\n  \"memory\": %" PRIu64 ",\n  \"stored\": %" PRIu64 ",\n  \"compression\": \"%s\",\n  \"chunkSize\": %" PRIu32 ",\n"
           "  \"parent\": %s,\n  \"recordedPages\": %zu", source->size, facts->end, codec_name(source->codec), source->unit,
           facts->parent_name != NULL ? json_quoted(facts->parent_name) : "null", recording->count);
    for (int kind = 0; kind < KINDS; kind++) {
        printf(",\n  \"%s\": {\"memory\": %" PRIu64 ", \"stored\": %" PRIu64 "}", KIND_NAMES[kind], shares[kind].memory, shares[kind].stored);
    }
    printf("\n}\n");
}

static void print_text(const PageSource* source, const Share* shares, const Recording* recording) {
    const PackedFacts* facts = packed_facts(source);
    double percent = 100.0 / (double) MAX(source->size, 1);
    printf("Memory:    %.1f MiB\n", in_mib(source->size));
    printf("Packed:    %.1f MiB (%.1f%%), with %s in chunks of %" PRIu32 " KiB\n", in_mib(facts->end), (double) facts->end * percent,
           codec_name(source->codec), source->unit >> 10);
    printf("Parent:    %s\n", facts->parent_name != NULL ? facts->parent_name : "none");
    printf("Recording: %zu pages\n\n%-10s %8s %12s %12s\n", recording->count, "Chunks", "share", "memory MiB", "stored MiB");
    for (int kind = 0; kind < KINDS; kind++) {
        printf("%-10s %7.1f%% %12.1f %12.1f\n", KIND_NAMES[kind], (double) shares[kind].memory * percent,
               in_mib(shares[kind].memory), in_mib(shares[kind].stored));
    }
}

bool vm_inspect(Image* file, const Request* request) {
    const PageSource* source = layers_open(file->directory);
    Share shares[KINDS] = { 0 };
    Recording recording;
    if (source == NULL || !count_chunks(source, shares) || !recording_read(&recording, source)) {
        return false;
    }
    (request->json ? print_json : print_text)(source, shares, &recording);
    return true;
}

bool vm_verify(Image* file, const Request* request) {
    const PageSource* source = layers_open(file->directory);
    if (source == NULL) {
        return false;
    }
    progress_begin("Verifying", source->size);
    bool ok = pages_check(source) && recording_read(&(Recording) { 0 }, source);
    progress_end();
    if (ok) {
        printf("%s is whole%s.\n", file->directory, packed_facts(source)->parent_name != NULL ? ", with all that it inherits" : "");
    }
    return ok;
}
