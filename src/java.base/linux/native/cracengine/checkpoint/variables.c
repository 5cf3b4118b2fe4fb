/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checkpoint/text_search.h"
#include "checkpoint/variables.h"
#include "crac_protocol.h"
#include "criu/dumped_memory.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/proc_files.h"

#define SECRET_NAME \
    "(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|API_?KEY)|(^|_)(KEY|PASS|AUTH|PAT|DSN)(_|$)|_PWD$"
/* These say where a secret is. */
#define HARMLESS_NAME "_(FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|PORT|NAME|TYPE|ID)$"
/* The first group or the third is the secret itself. */
#define SECRET_VALUE "://[^/:@]*:([^/@]+)@|(password|secret|token|key)=[\"']?([^\"' &;,]+)|PRIVATE KEY"
/* The frames of the launcher, and of the dynamic linker before it, lie within this much. */
#define FIRST_STACK_BYTES (8 << 20)

typedef struct {
    uint64_t address; /* of the value */
    Section place;    /* of the same, in the dump */
    char *name, *value;
    bool is_held, is_secret, is_found;
} Entry;

typedef struct {
    Entry* items; /* by address */
    size_t count;
} Entries;

static int by_address(const void* first, const void* second) {
    const Entry *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

static Entries read_entries(const DumpedMemory* memory, const Message* request) {
    Entries entries = { 0 };
    const char* field;
    for (size_t i = 0; (field = message_next(request, CRAC_KEY_VARIABLE_AT, &i)) != NULL;) {
        uint64_t address = strtoull(field, NULL, 16);
        Section place = dumped_memory_at(memory, address);
        char* name = allocated(strndup(memory->bytes + place.offset, place.length));
        char* value = strchr(name, '=');
        if (value != NULL) {
            *value++ = '\0';
            uint64_t distance = (uint64_t) (value - name);
            *APPEND(entries.items, entries.count) = (Entry){
                .address = address + distance,
                .place = { place.offset + distance, strlen(value) },
                .name = name,
                .value = value,
            };
        }
    }
    if (entries.count > 0) {
        qsort(entries.items, entries.count, sizeof(Entry), by_address);
    }
    return entries;
}

static int compare_with_value(const void* key, const void* item) {
    uint64_t address = *(const uint64_t*) key;
    const Entry* entry = item;
    return (address >= entry->address + entry->place.length) - (address < entry->address);
}

/* The offset in the dump from which on it has the process's first stack, which is its highest memory. */
static uint64_t offset_of_first_stack(const Manifest* manifest, const DumpedMemory* memory) {
    uint64_t top = proc_stat_field((pid_t) manifest->pid, STAT_FIRST_STACK);
    for (const Extent* extent = memory->extents; extent < memory->extents + memory->extent_count; extent++) {
        if (top - extent->address < FIRST_STACK_BYTES) {
            return extent->offset;
        }
    }
    return memory->size;
}

/* Stacks are left out, since they are full of pointers that nobody will use again. */
static void find_holders(const Entries* entries, const Manifest* manifest, const DumpedMemory* memory) {
    const Entry* last = &entries->items[entries->count - 1];
    uint64_t lowest = entries->items->address, width = last->address + last->place.length - lowest;
    uint64_t limit = offset_of_first_stack(manifest, memory);
    for (const Range* span = manifest->spans; span < manifest->spans + manifest->span_count; span++) {
        if (!span_is_native(span) || strcmp(span->kind, "stack") == 0) {
            continue;
        }
        for (uint64_t offset = span->start; offset < span->end && offset < limit; offset += sizeof(uint64_t)) {
            const uint64_t* word = (const uint64_t*) (memory->bytes + offset);
            if (*word - lowest < width) {
                Entry* entry = bsearch(word, entries->items, entries->count, sizeof(Entry), compare_with_value);
                if (entry != NULL) {
                    entry->is_held = true;
                }
            }
        }
    }
}

static regex_t compile(const char* text) {
    regex_t pattern;
    if (regcomp(&pattern, text, REG_EXTENDED | REG_ICASE) != 0) {
        abort();
    }
    return pattern;
}

static bool matches(const regex_t* pattern, const char* text) {
    return regexec(pattern, text, 0, NULL, 0) == 0;
}

static void mark_secrets(const Entries* entries, const regex_t* value) {
    regex_t name = compile(SECRET_NAME), harmless = compile(HARMLESS_NAME);
    for (Entry* entry = entries->items; entry < entries->items + entries->count; entry++) {
        bool is_named_so = matches(&name, entry->name) && !matches(&harmless, entry->name);
        entry->is_secret = is_named_so || matches(value, entry->value);
    }
}

/* Passwords are often kept as a char[], with two bytes for each character. */
static void add_both_forms(TextSearch* search, const char* text, size_t length, bool* found) {
    if (length < TEXT_SEARCH_SHORTEST) {
        return;
    }
    char* wide = allocate(2 * length);
    for (size_t i = 0; i < length; i++) {
        wide[2 * i] = text[i];
    }
    text_search_add(search, text, length, found);
    text_search_add(search, wide, 2 * length, found);
}

/* Of a URL or a list of options, a program may keep only the parts. */
static void add_secret_parts(TextSearch* search, Entry* entry, const regex_t* pattern) {
    regmatch_t groups[4];
    for (const char* rest = entry->value; regexec(pattern, rest, COUNT(groups), groups, 0) == 0;
         rest += groups[0].rm_eo) {
        const regmatch_t* part = &groups[groups[1].rm_so >= 0 ? 1 : 3];
        if (part->rm_so >= 0) {
            add_both_forms(search, rest + part->rm_so, (size_t) (part->rm_eo - part->rm_so), &entry->is_found);
        }
    }
}

static void list_remaining(Manifest* manifest, const Entries* entries, int memory, int generation, bool only_secrets) {
    TextSearch search = { 0 };
    regex_t secret_value = compile(SECRET_VALUE);
    mark_secrets(entries, &secret_value);
    for (Entry* entry = entries->items; entry < entries->items + entries->count; entry++) {
        if (entry->is_secret || !only_secrets) {
            entry->is_found = entry->is_held;
            add_both_forms(&search, entry->value, entry->place.length, &entry->is_found);
            add_secret_parts(&search, entry, &secret_value);
        }
    }
    int carried = openat(generation, CARRIED_NAME, O_RDONLY | O_CLOEXEC);
    text_search_run(&search, memory);
    text_search_run(&search, carried);
    close(carried);
    for (const Entry* entry = entries->items; entry < entries->items + entries->count; entry++) {
        if (entry->is_found) {
            *APPEND(manifest->variables, manifest->variable_count) = (Variable){ entry->is_secret, entry->name };
        }
    }
}

bool variables_erase(Manifest* manifest, const DumpedMemory* memory, int generation, const Message* request,
                     Error* error) {
    Entries entries = read_entries(memory, request);
    if (entries.count == 0) {
        return true;
    }
    find_holders(&entries, manifest, memory);
    for (const Entry* entry = entries.items; entry < entries.items + entries.count; entry++) {
        if (!entry->is_held && !dumped_memory_erase(memory, entry->place, error)) {
            return false;
        }
    }
    if (*message_last(request, CRAC_KEY_CLONE, "") == '\0') {
        list_remaining(manifest, &entries, memory->fd, generation, !message_is_true(request, CRAC_KEY_BUILDING));
    }
    return true;
}
