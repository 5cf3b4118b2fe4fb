/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "inputs/inputs.h"
#include "pages/checksum.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

#define MAGIC      "ThawInp1"
#define SIZE_LIMIT (256 << 20)

_Static_assert(INPUTS_KEY_BYTES == crypto_shorthash_KEYBYTES, "the key is that of the hash");

typedef struct {
    char magic[8];
    unsigned char key[INPUTS_KEY_BYTES];
    uint64_t count;
} Header;

static bool take_part(Inputs* inputs, size_t size) {
    const Header* header = (const Header*) inputs->part;
    if (size <= sizeof(Header) || memcmp(header->magic, MAGIC, sizeof(header->magic)) != 0
        || header->count > (size - sizeof(Header) - 1) / sizeof(Input) || inputs->part[size - 1] != '\0') {
        return false;
    }
    memcpy(inputs->key, header->key, sizeof(inputs->key));
    inputs->items = (Input*) (inputs->part + sizeof(Header));
    inputs->count = header->count;
    inputs->texts = (char*) (inputs->items + inputs->count);
    inputs->text_bytes = (size_t) (inputs->part + size - inputs->texts);
    for (const Input* each = inputs->items; each < inputs->items + inputs->count; each++) {
        if (MAX(each->name, each->reader) >= inputs->text_bytes || each->kind >= CRAC_INPUT_KINDS) {
            return false;
        }
    }
    return true;
}

bool inputs_read(Inputs* inputs, const Image* image, Error* error) {
    const FileRecord* part = manifest_find_part(image_manifest(image), INPUTS_NAME);
    if (part == NULL) {
        return true;
    }
    if (part->size > SIZE_LIMIT) {
        return fail_as(error, ERROR_DAMAGED, "the image is damaged: " INPUTS_NAME " has an impossible size");
    }
    inputs->part = allocated(malloc(part->size + 1));
    SCOPED(PageSource)* source = image_open_part(image, part, error);
    if (source == NULL || !pages_read(source, (Section){ 0, part->size }, inputs->part, error)) {
        return false;
    }
    if (checksum_bytes(inputs->part, part->size) != part->checksum || !take_part(inputs, part->size)) {
        return fail_as(error, ERROR_DAMAGED, "the image is damaged: " INPUTS_NAME " is not as it was written");
    }
    return true;
}

void Inputs_cleanup(Inputs* inputs) {
    if (inputs->part == NULL) {
        free(inputs->items);
        free(inputs->texts);
    }
    free(inputs->part);
    *inputs = (Inputs){ 0 };
}

bool inputs_begin(Inputs* inputs, Error* error) {
    if (getentropy(inputs->key, sizeof(inputs->key)) != 0) {
        return fail_system(error, "cannot draw a key");
    }
    return true;
}

static uint32_t add_text(Inputs* inputs, const char* text) {
    uint32_t offset = (uint32_t) inputs->text_bytes;
    do {
        *APPEND(inputs->texts, inputs->text_bytes) = *text;
    } while (*text++ != '\0');
    return offset;
}

/* A few classes read nearly everything. */
static uint32_t add_reader(Inputs* inputs, const char* reader) {
    const size_t remembered = 64;
    for (size_t i = inputs->count; i > 0 && i + remembered > inputs->count; i--) {
        if (strcmp(input_reader(inputs, &inputs->items[i - 1]), reader) == 0) {
            return inputs->items[i - 1].reader;
        }
    }
    return add_text(inputs, reader);
}

void inputs_add(Inputs* inputs, CracInput kind, const char* name, const char* reader, uint64_t digest,
                uint64_t alternative) {
    Input input = { .digest = digest, .alternative = alternative, .kind = kind };
    input.reader = add_reader(inputs, reader);
    input.name = add_text(inputs, name);
    *APPEND(inputs->items, inputs->count) = input;
}

static int by_kind_and_name(const void* first, const void* second, void* inputs) {
    const Input *a = first, *b = second;
    if (a->kind != b->kind) {
        return (int) a->kind - (int) b->kind;
    }
    return strcmp(input_name(inputs, a), input_name(inputs, b));
}

void inputs_sort(Inputs* inputs) {
    qsort_r(inputs->items, inputs->count, sizeof(Input), by_kind_and_name, inputs);
}

bool inputs_write(Inputs* inputs, int fd, Error* error) {
    inputs_sort(inputs);
    Header header = { .count = inputs->count };
    memcpy(header.magic, MAGIC, sizeof(header.magic));
    memcpy(header.key, inputs->key, sizeof(header.key));
    size_t table = inputs->count * sizeof(Input);
    if (sizeof(header) + table + inputs->text_bytes > SIZE_LIMIT) {
        return fail(error, "the names of its inputs take more than %d MiB", SIZE_LIMIT >> 20);
    }
    if (!write_at(fd, &header, sizeof(header), 0) || !write_at(fd, inputs->items, table, sizeof(header))
        || !write_at(fd, inputs->texts, inputs->text_bytes, sizeof(header) + table)) {
        return fail_system(error, "cannot write " INPUTS_NAME);
    }
    return true;
}

const char* input_name(const Inputs* inputs, const Input* input) {
    return inputs->texts + input->name;
}

const char* input_reader(const Inputs* inputs, const Input* input) {
    return inputs->texts + input->reader;
}

/* The first that does not come before that kind and name. */
static const Input* first_from(const Inputs* inputs, uint32_t kind, const char* name) {
    size_t low = 0, high = inputs->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Input* input = &inputs->items[middle];
        if (input->kind < kind || (input->kind == kind && strcmp(input_name(inputs, input), name) < 0)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return inputs->items + low;
}

InputRange inputs_of_kinds(const Inputs* inputs, CracInput first, CracInput last) {
    return (InputRange){ first_from(inputs, first, ""), first_from(inputs, last + 1, "") };
}

InputRange inputs_of_kind(const Inputs* inputs, CracInput kind) {
    return inputs_of_kinds(inputs, kind, kind);
}

InputRange inputs_starting_with(const Inputs* inputs, CracInput kind, const char* start) {
    OWNED char* after = format_text("%s\377", start);
    return (InputRange){ first_from(inputs, kind, start), first_from(inputs, kind, after) };
}

const Input* inputs_find(const Inputs* inputs, CracInput kind, const char* name) {
    const Input* input = first_from(inputs, kind, name != NULL ? name : "");
    if (input == inputs->items + inputs->count || input->kind != kind) {
        return NULL;
    }
    return name == NULL || strcmp(input_name(inputs, input), name) == 0 ? input : NULL;
}

uint64_t inputs_digest_bytes(const Inputs* inputs, const void* bytes, size_t length) {
    uint64_t digest;
    crypto_shorthash((unsigned char*) &digest, bytes, length, inputs->key);
    return MAX(digest, INPUT_OUTDATED + 1);
}

uint64_t inputs_digest(const Inputs* inputs, const char* text) {
    return text != NULL ? inputs_digest_bytes(inputs, text, strlen(text)) : INPUT_MISSING;
}

bool input_kind_is_path(CracInput kind) {
    return kind >= CRAC_INPUT_READ && kind <= CRAC_INPUT_RENEWED_FILE;
}

bool input_matches(const Input* input, uint64_t digest) {
    return digest == input->digest || digest == input->alternative;
}
