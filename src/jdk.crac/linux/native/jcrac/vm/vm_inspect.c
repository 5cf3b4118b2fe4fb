/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac vm inspect and verify. */

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "command_line.h"
#include "commands.h"
#include "json.h"
#include "pages/codec.h"
#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/progress.h"
#include "vm/layers.h"
#include "vm/recording.h"

enum { ZERO, RAW, COMPRESSED, INHERITED, KINDS };

static const char* const KIND_NAMES[KINDS] = { "zero", "raw", "compressed", "inherited" };

typedef struct {
    uint64_t memory, stored;
} Share;

static int kind_of(Piece piece) {
    if (piece.stored == 0) {
        return ZERO;
    }
    return piece.stored == piece.length ? RAW : COMPRESSED;
}

static bool count_chunks(const PageSource* source, Share* shares, Error* error) {
    if (!packed_load_index(source, error)) {
        return false;
    }
    for (uint64_t offset = 0; offset < source->size; offset += source->unit) {
        Piece piece = source->piece_at(source, offset);
        int kind = packed_inherits(source, offset) ? INHERITED : kind_of(piece);
        shares[kind].memory += piece.length;
        shares[kind].stored += kind == INHERITED ? 0 : piece.stored;
    }
    return true;
}

static void print_json(const PageSource* source, const Share* shares, const Recording* recording) {
    const PackedFacts* facts = packed_facts(source);
    printf("{\n  \"memory\": %" PRIu64 ",\n  \"stored\": %" PRIu64
           ",\n  \"compression\": \"%s\",\n  \"chunkSize\": %" PRIu32 ",\n"
           "  \"parent\": %s,\n  \"recordedPages\": %zu",
           source->size, facts->end, codec_name(source->codec), source->unit,
           facts->parent_name != NULL ? json_quoted(facts->parent_name) : "null", recording->count);
    for (int kind = 0; kind < KINDS; kind++) {
        printf(",\n  \"%s\": {\"memory\": %" PRIu64 ", \"stored\": %" PRIu64 "}", KIND_NAMES[kind], shares[kind].memory,
               shares[kind].stored);
    }
    printf("\n}\n");
}

static void print_text(const PageSource* source, const Share* shares, const Recording* recording) {
    const PackedFacts* facts = packed_facts(source);
    double percent = 100.0 / (double) MAX(source->size, 1);
    printf("Memory:    %.1f MiB\n", in_mib(source->size));
    printf("Packed:    %.1f MiB (%.1f%%), with %s in chunks of %" PRIu32 " KiB\n", in_mib(facts->end),
           (double) facts->end * percent, codec_name(source->codec), source->unit >> 10);
    printf("Parent:    %s\n", facts->parent_name != NULL ? facts->parent_name : "none");
    printf("Recording: %zu pages\n\n%-10s %8s %12s %12s\n", recording->count, "Chunks", "share", "memory MiB",
           "stored MiB");
    for (int kind = 0; kind < KINDS; kind++) {
        printf("%-10s %7.1f%% %12.1f %12.1f\n", KIND_NAMES[kind], (double) shares[kind].memory * percent,
               in_mib(shares[kind].memory), in_mib(shares[kind].stored));
    }
}

static bool vm_inspect(Invocation* invocation, Error* error) {
    const char* file;
    bool json = false;
    const Option options[] = { SWITCH_OPTION("json", &json), END_OF_OPTIONS };
    if (!take_options(invocation, options, error) || !take_one_operand(invocation, "a file", &file, error)) {
        return false;
    }
    SCOPED(PageSource)* source = layers_open(file, error);
    Share shares[KINDS] = { 0 };
    Recording recording;
    if (source == NULL || !count_chunks(source, shares, error) || !recording_read(&recording, source, error)) {
        return false;
    }
    if (json) {
        print_json(source, shares, &recording);
    } else {
        print_text(source, shares, &recording);
    }
    return true;
}

static bool vm_verify(Invocation* invocation, Error* error) {
    const char* file;
    if (!take_options(invocation, NULL, error) || !take_one_operand(invocation, "a file", &file, error)) {
        return false;
    }
    SCOPED(PageSource)* source = layers_open(file, error);
    if (source == NULL) {
        return false;
    }
    progress_begin("Verifying", source->size);
    bool is_whole = pages_check(source, error);
    progress_end();
    if (!is_whole || !recording_read(&(Recording){ 0 }, source, error)) {
        return false;
    }
    printf("%s is whole%s.\n", file, packed_facts(source)->parent_name != NULL ? ", with all that it inherits" : "");
    return true;
}

const Command VM_INSPECT_COMMAND = {
    .name = "vm inspect",
    .run = vm_inspect,
    .help = "  vm inspect [--json] PACKED\n",
};

const Command VM_VERIFY_COMMAND = {
    .name = "vm verify",
    .run = vm_verify,
    .help = "  vm verify PACKED\n",
};
