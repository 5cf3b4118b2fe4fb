/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_cpu_features.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "pages/checksum.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/strings_list.h"

#define CHECKSUM_FORMAT "checksum %016" PRIx64 "\n"
#define CHECKSUM_LENGTH (sizeof("checksum \n") - 1 + 16)

/* No kernel hands out a larger descriptor or pid. */
#define ID_LIMIT (1 << 30)

/* Starts the key of a record that a reader may skip. */
#define OPTIONAL_MARK '?'

/*
 * One value of a record: a uint64_t in decimal (d), octal (o) or hexadecimal (x),
 * a descriptor in an int (i), a word in a char[16] (w), or text in a char* (t).
 */
typedef struct {
    char type;
    size_t offset;
} Field;

typedef struct {
    const char* key;
    uint64_t since; /* the first version that has it */
    Field fields[8];
    /* Where a record that repeats has its array and its count. One that does not has a size of 0. */
    size_t size, items, count;
} Record;

#define SINGLE(key, since, type, member) \
    { key, since, { { type, offsetof(Manifest, member) } }, 0, 0, 0 }
#define REPEATED(key, since, type, items, count, ...) \
    { key, since, { __VA_ARGS__ }, sizeof(type), offsetof(Manifest, items), offsetof(Manifest, count) }
#define FIELD(letter, type, member) \
    { letter, offsetof(type, member) }

#define RANGES(key, items, count) \
    REPEATED(key, 1, Range, items, count, FIELD('x', Range, start), FIELD('x', Range, end), FIELD('w', Range, kind), \
             FIELD('w', Range, policy))
#define FILES(key, since, items, count) \
    REPEATED(key, since, FileRecord, items, count, FIELD('d', FileRecord, size), FIELD('x', FileRecord, checksum), \
             FIELD('x', FileRecord, fingerprint), FIELD('t', FileRecord, path))
#define LINKS(key, items, count) REPEATED(key, 2, Link, items, count, FIELD('t', Link, target), FIELD('t', Link, path))
#define LABELS(key, items, count) \
    REPEATED(key, 2, Label, items, count, FIELD('t', Label, name), FIELD('t', Label, value))

static const Record RECORDS[] = {
    SINGLE("generation", 1, 't', generation),
    SINGLE("jdk", 1, 't', jdk),
    SINGLE("architecture", 2, 't', architecture),
    SINGLE("page-size", 2, 'd', page_size),
    SINGLE("cpu", 1, 't', cpu_features),
    SINGLE("memory", 1, 't', memory),
    SINGLE("cwd", 2, 't', cwd),
    SINGLE("class-path-variable", 2, 't', class_path_variable),
    SINGLE("tool", 2, 't', tool),
    SINGLE("pid", 1, 'd', pid),
    SINGLE("created", 1, 'd', created),
    SINGLE("channel", 1, 'd', channel),
    SINGLE("free-fd", 1, 'd', free_fd),
    SINGLE("first-fd", 4, 'd', first_fd),
    SINGLE("keep-pids", 1, 'd', keep_pids),
    SINGLE("tcp-established", 1, 'd', tcp_established),
    SINGLE("direct-map", 1, 'd', direct_map),
    SINGLE("verify", 2, 'd', verify),
    SINGLE("brk-unused", 2, 'd', brk_unused),
    SINGLE("files-stamp", 4, 'x', files_stamp),
    RANGES("range", ranges, range_count),
    RANGES("span", spans, span_count),
    FILES("part", 1, parts, part_count),
    FILES("needs", 1, needs, need_count),
    REPEATED("descriptor", 1, Descriptor, descriptors, descriptor_count, FIELD('i', Descriptor, fd),
             FIELD('t', Descriptor, recipe)),
    FILES("code", 2, code, code_count),
    LINKS("class-path", class_path, class_path_count),
    LINKS("link", links, link_count),
    REPEATED("opens", 2, Opening, openings, opening_count, FIELD('o', Opening, access), FIELD('d', Opening, least_size),
             FIELD('t', Opening, path)),
    REPEATED("guard", 2, Guard, guards, guard_count, FIELD('w', Guard, mode), FIELD('d', Guard, size),
             FIELD('x', Guard, checksum), FIELD('t', Guard, path)),
    REPEATED("neighbours", 2, Neighbours, neighbours, neighbours_count, FIELD('w', Neighbours, mode),
             FIELD('d', Neighbours, deep), FIELD('t', Neighbours, pattern), FIELD('t', Neighbours, path)),
    REPEATED("lock", 2, Lock, locks, lock_count, FIELD('i', Lock, fd), FIELD('w', Lock, kind),
             FIELD('d', Lock, exclusive), FIELD('d', Lock, start), FIELD('d', Lock, length), FIELD('t', Lock, path)),
    REPEATED("carry", 2, Carried, carried, carried_count, FIELD('w', Carried, kind), FIELD('o', Carried, mode),
             FIELD('d', Carried, modified), FIELD('d', Carried, offset), FIELD('d', Carried, size),
             FIELD('x', Carried, checksum), FIELD('t', Carried, path)),
    REPEATED("remap", 2, Remap, remaps, remap_count, FIELD('x', Remap, start), FIELD('x', Remap, end),
             FIELD('o', Remap, protection), FIELD('x', Remap, offset), FIELD('d', Remap, carried)),
    REPEATED("listener", 2, Listener, listeners, listener_count, FIELD('w', Listener, kind),
             FIELD('d', Listener, chosen), FIELD('d', Listener, port), FIELD('d', Listener, asked),
             FIELD('t', Listener, address)),
    LABELS("label", labels, label_count),
    LABELS("metric", metrics, metric_count),
    REPEATED("option", 2, DefaultOption, options, option_count, FIELD('t', DefaultOption, text)),
    REPEATED("recipient", 3, Recipient, recipients, recipient_count, FIELD('t', Recipient, name),
             FIELD('t', Recipient, box)),
    REPEATED("own", 4, OwnPath, own, own_count, FIELD('d', OwnPath, is_pinned), FIELD('t', OwnPath, path)),
    REPEATED("variable", 4, Variable, variables, variable_count, FIELD('d', Variable, is_secret),
             FIELD('t', Variable, name)),
    REPEATED("command", 4, Word, command, command_count, FIELD('t', Word, text)),
    REPEATED("tool-options", 4, ProvedOptions, proved, proved_count, FIELD('d', ProvedOptions, on_terminal),
             FIELD('t', ProvedOptions, pattern)),
    REPEATED("tool-hook", 4, Word, kept_hooks, kept_hook_count, FIELD('t', Word, text)),
};

#define AT(type, base, offset) (*(type*) ((char*) (base) + (offset)))

static size_t count_of(const Manifest* manifest, const Record* record) {
    return record->size > 0 ? AT(size_t, manifest, record->count) : 1;
}

static void* item_of(const Manifest* manifest, const Record* record, size_t index) {
    return record->size > 0 ? AT(char*, manifest, record->items) + index * record->size : (void*) manifest;
}

/* Text may hold any byte but zero. Only the last field of a line keeps its spaces. */
static void print_text(FILE* out, const char* text, bool is_last) {
    for (; *text != '\0'; text++) {
        if (*text == '\n') {
            fputs("\\n", out);
        } else if (*text == '\\') {
            fputs("\\\\", out);
        } else if (*text == ' ' && !is_last) {
            fputs("\\s", out);
        } else {
            fputc(*text, out);
        }
    }
}

static char unescape(char letter) {
    switch (letter) {
        case 'n':
            return '\n';
        case 's':
            return ' ';
        default:
            return letter;
    }
}

static char* parse_text(const char* escaped) {
    char* text = copy_text(escaped);
    char* out = text;
    for (const char* in = escaped; *in != '\0'; in++) {
        if (*in == '\\' && in[1] != '\0') {
            in++;
            *out++ = unescape(*in);
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

static void print_record(FILE* out, const Record* record, const void* item) {
    fputs(record->key, out);
    for (const Field* field = record->fields; field->type != '\0'; field++) {
        fputc(' ', out);
        if (field->type == 't') {
            print_text(out, AT(char*, item, field->offset), field[1].type == '\0');
        } else if (field->type == 'w') {
            fputs(&AT(char, item, field->offset), out);
        } else if (field->type == 'i') {
            fprintf(out, "%d", AT(int, item, field->offset));
        } else if (field->type == 'd') {
            fprintf(out, "%" PRIu64, AT(uint64_t, item, field->offset));
        } else {
            fprintf(out, field->type == 'o' ? "%" PRIo64 : "%" PRIx64, AT(uint64_t, item, field->offset));
        }
    }
    fputc('\n', out);
}

static int base_of(const Field* field) {
    switch (field->type) {
        case 'x':
            return 16;
        case 'o':
            return 8;
        default:
            return 10;
    }
}

static bool parse_field(const Field* field, void* item, const char* value) {
    if (field->type == 't') {
        char** text = &AT(char*, item, field->offset);
        if (*text != NULL) {
            return false;
        }
        *text = parse_text(value);
        return true;
    }
    if (field->type == 'w') {
        return sscanf(value, "%15[a-z]", &AT(char, item, field->offset)) == 1;
    }
    char* end;
    uint64_t number = strtoull(value, &end, base_of(field));
    if (field->type == 'i') {
        AT(int, item, field->offset) = (int) MIN(number, ID_LIMIT);
    } else {
        AT(uint64_t, item, field->offset) = number;
    }
    return end != value && *end == '\0';
}

static bool parse_record(Manifest* manifest, const Record* record, char* values) {
    if (record->size > 0) {
        char** items = &AT(char*, manifest, record->items);
        *items = grow_array(*items, AT(size_t, manifest, record->count)++, record->size);
    }
    void* item = item_of(manifest, record, count_of(manifest, record) - 1);
    for (const Field* field = record->fields; field->type != '\0'; field++) {
        const char* value = field[1].type == '\0' ? values : strsep(&values, " ");
        if (value == NULL || !parse_field(field, item, value)) {
            return false;
        }
    }
    return true;
}

static const Record* find_record(const char* key, uint64_t version) {
    for (const Record* record = RECORDS; record < RECORDS + COUNT(RECORDS); record++) {
        if (record->since <= version && strcmp(key, record->key) == 0) {
            return record;
        }
    }
    return NULL;
}

static bool are_ordered(const Range* ranges, size_t from, size_t count) {
    for (size_t i = from; i < count; i++) {
        if (ranges[i].start >= ranges[i].end || (i > 0 && ranges[i - 1].end > ranges[i].start)) {
            return false;
        }
    }
    return true;
}

bool manifest_add_range(Manifest* manifest, const char* text) {
    OWNED char* values = copy_text(text);
    return parse_record(manifest, find_record("range", MANIFEST_VERSION), values)
           && are_ordered(manifest->ranges, manifest->range_count - 1, manifest->range_count);
}

static int compare_with_range(const void* key, const void* item) {
    uint64_t address = *(const uint64_t*) key;
    const Range* range = item;
    return (address >= range->end) - (address < range->start);
}

const Range* manifest_range_at(const Manifest* manifest, uint64_t address) {
    return bsearch(&address, manifest->ranges, manifest->range_count, sizeof(Range), compare_with_range);
}

bool range_is_mapped(const Range* range) {
    return range != NULL && strcmp(range->policy, "map") == 0;
}

const FileRecord* manifest_find_part(const Manifest* manifest, const char* name) {
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (strcmp(manifest->parts[i].path, name) == 0) {
            return &manifest->parts[i];
        }
    }
    return NULL;
}

const FileRecord* manifest_memory_part(const Manifest* manifest) {
    OWNED char* packed = packed_name(manifest->memory);
    return manifest_find_part(manifest, manifest_is_packed(manifest) ? packed : manifest->memory);
}

const char* manifest_find_label(const Label* labels, size_t count, const char* name) {
    for (size_t i = count; i > 0; i--) {
        if (strcmp(labels[i - 1].name, name) == 0) {
            return labels[i - 1].value;
        }
    }
    return NULL;
}

Strings manifest_option_values(const Manifest* manifest, const char* flag) {
    Strings values = { 0 };
    for (size_t i = 0; i < manifest->option_count; i++) {
        if (starts_with(manifest->options[i].text, flag)) {
            strings_add(&values, "%s", manifest->options[i].text + strlen(flag));
        }
    }
    return values;
}

bool manifest_lists_variables(const Manifest* manifest) {
    return find_record("variable", manifest->version) != NULL;
}

bool manifest_is_packed(const Manifest* manifest) {
    return manifest_find_part(manifest, manifest->memory) == NULL;
}

const char* manifest_architecture(const Manifest* manifest) {
    return manifest->architecture != NULL ? manifest->architecture : "x86_64";
}

static uint64_t page_size(const Manifest* manifest) {
    return manifest->page_size != 0 ? manifest->page_size : 4096;
}

bool manifest_check_machine(const Manifest* manifest, Error* error) {
    if (strcmp(manifest_architecture(manifest), CRAC_CPU_MACHINE) != 0 || page_size(manifest) != PAGE_BYTES) {
        return fail(error,
                    "it is for %.16s with pages of %" PRIu64 " KiB, and this host is %s with pages of %" PRIu32 " KiB",
                    manifest_architecture(manifest), page_size(manifest) >> 10, CRAC_CPU_MACHINE, PAGE_BYTES >> 10);
    }
    return true;
}

static bool parse_line(Manifest* manifest, char* line, int number, Error* error) {
    const char* key = strsep(&line, " ");
    const Record* record = find_record(key, manifest->version);
    if (record == NULL) {
        if (*key != OPTIONAL_MARK) {
            return fail(error,
                        "its manifest has the record '%.40s', which this JDK does not know; use the JDK that wrote it",
                        key);
        }
        return true;
    }
    if (!parse_record(manifest, record, line)) {
        return fail_as(error, ERROR_DAMAGED, "its manifest is damaged in line %d", number);
    }
    return true;
}

static bool is_consistent(const Manifest* manifest) {
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        /* The outer manifest of a sealed image is written without free_fd. */
        if ((uint64_t) manifest->descriptors[i].fd >= manifest->free_fd || manifest->recipient_count > 0) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (strchr(manifest->parts[i].path, '/') != NULL) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->remap_count; i++) {
        if (manifest->remaps[i].carried >= manifest->carried_count) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->carried_count; i++) {
        if (*manifest->carried[i].path != '/') {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->own_count; i++) {
        if (*manifest->own[i].path != '/') {
            return false;
        }
    }
    if (manifest->generation == NULL || strchr(manifest->generation, '/') != NULL || manifest->part_count == 0) {
        return false;
    }
    return manifest->recipient_count > 0
           || (are_ordered(manifest->ranges, 0, manifest->range_count)
               && are_ordered(manifest->spans, 0, manifest->span_count) && manifest->memory != NULL
               && manifest->jdk != NULL && manifest->cpu_features != NULL && manifest->channel < manifest->free_fd
               && manifest->free_fd < ID_LIMIT && manifest->pid < ID_LIMIT);
}

static bool parse_body(Manifest* manifest, char* lines, Error* error) {
    strsep(&lines, "\n");
    for (int number = 2; lines != NULL && *lines != '\0'; number++) {
        if (!parse_line(manifest, strsep(&lines, "\n"), number, error)) {
            return false;
        }
    }
    if (!is_consistent(manifest)) {
        return fail_as(error, ERROR_DAMAGED, "its manifest is incomplete");
    }
    if (manifest->recipient_count > 0 || page_size(manifest) == PAGE_BYTES) {
        return true;
    }
    return manifest_check_machine(manifest, error);
}

bool manifest_parse(Manifest* manifest, const char* text, size_t length, Error* error) {
    size_t magic = strlen(MANIFEST_MAGIC);
    if (length < magic + CHECKSUM_LENGTH || memcmp(text, MANIFEST_MAGIC, magic) != 0) {
        return fail_as(error, ERROR_DAMAGED, "its manifest is damaged, or was not written by Thaw JDK");
    }

    size_t body = length - CHECKSUM_LENGTH;
    char expected[CHECKSUM_LENGTH + 1];
    snprintf(expected, sizeof(expected), CHECKSUM_FORMAT, checksum_bytes(text, body));
    OWNED char* lines = format_text("%.*s", (int) body, text);
    manifest->version = strtoull(lines + strnlen(lines, magic), NULL, 10);

    if (memcmp(text + body, expected, CHECKSUM_LENGTH) != 0) {
        return fail_as(error, ERROR_DAMAGED, "its manifest is damaged: the checksum is wrong");
    }
    if (manifest->version < 1 || manifest->version > MANIFEST_VERSION) {
        return fail(error,
                    "it has format version %" PRIu64 ", and this JDK reads up to version %d; use the JDK that wrote it",
                    manifest->version, MANIFEST_VERSION);
    }
    return parse_body(manifest, lines, error);
}

bool manifest_read(Manifest* manifest, int fd, Error* error) {
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_size > MANIFEST_LIMIT) {
        return fail(error, "its manifest is larger than the limit of %d MiB", MANIFEST_LIMIT >> 20);
    }
    OWNED char* text = allocated(malloc(MANIFEST_LIMIT));
    ssize_t length = pread(fd, text, MANIFEST_LIMIT, 0);
    if (length < 0) {
        return fail_system(error, "cannot read " MANIFEST_NAME);
    }
    return manifest_parse(manifest, text, (size_t) length, error);
}

char* manifest_format(const Manifest* manifest) {
    char* text;
    size_t length;
    FILE* out = allocated(open_memstream(&text, &length));

    fprintf(out, MANIFEST_MAGIC "%" PRIu64 "\n", manifest->version);
    for (const Record* record = RECORDS; record < RECORDS + COUNT(RECORDS); record++) {
        const Field* first = record->fields;
        bool is_absent = record->since > manifest->version
                         || (manifest->recipient_count > 0 && record->size == 0 && first->type != 't')
                         || (record->size == 0 && first->type == 't' && AT(char*, manifest, first->offset) == NULL);
        for (size_t i = 0; !is_absent && i < count_of(manifest, record); i++) {
            print_record(out, record, item_of(manifest, record, i));
        }
    }

    fflush(out);
    fprintf(out, CHECKSUM_FORMAT, checksum_bytes(text, length));
    fclose(out);
    return text;
}

static void for_each_text(Manifest* manifest, const Record* record, void (*visit)(void* text_variable)) {
    for (size_t i = 0; i < count_of(manifest, record); i++) {
        for (const Field* field = record->fields; field->type != '\0'; field++) {
            if (field->type == 't') {
                visit(&AT(char*, item_of(manifest, record, i), field->offset));
            }
        }
    }
}

static void duplicate_text(void* variable) {
    char** text = variable;
    if (*text != NULL) {
        *text = copy_text(*text);
    }
}

Manifest manifest_copy(const Manifest* manifest) {
    Manifest copy = *manifest;
    for (const Record* record = RECORDS; record < RECORDS + COUNT(RECORDS); record++) {
        if (record->size > 0) {
            char** items = &AT(char*, &copy, record->items);
            *items = NULL;
            for (size_t i = 0; i < count_of(manifest, record); i++) {
                *items = grow_array(*items, i, record->size);
                memcpy(item_of(&copy, record, i), item_of(manifest, record, i), record->size);
            }
        }
        for_each_text(&copy, record, duplicate_text);
    }
    return copy;
}

void Manifest_cleanup(Manifest* manifest) {
    for (const Record* record = RECORDS; record < RECORDS + COUNT(RECORDS); record++) {
        for_each_text(manifest, record, memory_cleanup);
        if (record->size > 0) {
            free(AT(char*, manifest, record->items));
        }
    }
    memset(manifest, 0, sizeof(*manifest));
}
