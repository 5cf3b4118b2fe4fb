/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_INPUTS_H
#define CRAC_INPUTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "util/error.h"

/* What the start of an image's JVM read. doc/image-format.md describes the part that has it. */

#define INPUTS_KEY_BYTES 16

/* The digests that are no hash. */
#define INPUT_MISSING  0
#define INPUT_PRESENT  1 /* only that matters */
#define INPUT_OUTDATED 2 /* it had changed again by the checkpoint */

typedef struct {
    uint64_t digest;
    /*
     * Another digest that means no difference: of a file's inode and times, or of what a value was derived from.
     * For an option it is INPUT_PRESENT if that came from a variable.
     */
    uint64_t alternative;
    uint32_t name, reader; /* offsets in the texts */
    uint32_t kind;         /* a CracInput */
    uint32_t unused;
} Input;

/* A framework asks for thousands of names, so a restore uses the part as it is, and searches it. Starts out zeroed. */
typedef struct {
    unsigned char key[INPUTS_KEY_BYTES];
    Input* items; /* by kind, and then by name */
    size_t count;
    char* texts;
    size_t text_bytes;
    char* part; /* if it was read from one, which then has the items and the texts */
} Inputs;

typedef struct {
    const Input *first, *end;
} InputRange;

#define FOR_INPUTS(each, range) \
    for (const Input *each = (range).first, *each##_end = (range).end; each < each##_end; each++)

/* An image of an earlier release has none. */
bool inputs_read(Inputs* inputs, const Image* image, Error* error);

void Inputs_cleanup(Inputs* inputs);

/* To make them: draws the key, adds each, and then sorts and writes all. */
bool inputs_begin(Inputs* inputs, Error* error);
void inputs_add(Inputs* inputs, CracInput kind, const char* name, const char* reader, uint64_t digest,
                uint64_t alternative);
void inputs_sort(Inputs* inputs);
bool inputs_write(Inputs* inputs, int fd, Error* error);

const char* input_name(const Inputs* inputs, const Input* input);
const char* input_reader(const Inputs* inputs, const Input* input);

InputRange inputs_of_kinds(const Inputs* inputs, CracInput first, CracInput last);
InputRange inputs_of_kind(const Inputs* inputs, CracInput kind);
/* Those of a kind whose names start so. */
InputRange inputs_starting_with(const Inputs* inputs, CracInput kind, const char* start);
/* The first of that kind and name, or of that kind if the name is NULL. NULL if there is none. */
const Input* inputs_find(const Inputs* inputs, CracInput kind, const char* name);

/* A hash with the key of these inputs. The text may be NULL, which is missing. */
uint64_t inputs_digest(const Inputs* inputs, const char* text);
uint64_t inputs_digest_bytes(const Inputs* inputs, const void* bytes, size_t length);

bool input_kind_is_path(CracInput kind);

bool input_matches(const Input* input, uint64_t digest);

#endif
