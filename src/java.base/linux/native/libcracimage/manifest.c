/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checksum.h"
#include "image_layout.h"
#include "manifest.h"
#include "problem.h"

#define CHECKSUM_FORMAT "checksum %016" PRIx64 "\n"
#define CHECKSUM_LENGTH (sizeof("checksum \n") - 1 + 16)

/* No kernel hands out a larger descriptor or pid. */
#define ID_LIMIT (1 << 30)

typedef struct {
    const char* key;
    size_t offset;
} Scalar;

static const Scalar TEXTS[] = {
    { "generation", offsetof(Manifest, generation) },
    { "jdk", offsetof(Manifest, jdk) },
    { "cpu", offsetof(Manifest, cpu_features) },
    { "memory", offsetof(Manifest, memory) },
};

static const Scalar NUMBERS[] = {
    { "pid", offsetof(Manifest, pid) },
    { "created", offsetof(Manifest, created) },
    { "channel", offsetof(Manifest, channel) },
    { "free-fd", offsetof(Manifest, free_fd) },
    { "keep-pids", offsetof(Manifest, keep_pids) },
    { "tcp-established", offsetof(Manifest, tcp_established) },
    { "direct-map", offsetof(Manifest, direct_map) },
};

#define MEMBER(type, manifest, scalar) (*(type*) ((char*) (manifest) + (scalar).offset))

/* Ends a line with text that may hold any byte but zero. */
static void print_last(FILE* out, const char* text) {
    for (; *text != '\0'; text++) {
        if (*text == '\n' || *text == '\\') {
            fputc('\\', out);
        }
        fputc(*text == '\n' ? 'n' : *text, out);
    }
    fputc('\n', out);
}

static char* parse_last(const char* escaped) {
    char* text = format_text("%s", escaped);
    char* out = text;
    for (const char* in = escaped; *in != '\0'; in++) {
        if (*in == '\\' && in[1] != '\0') {
            in++;
            *out++ = *in == 'n' ? '\n' : *in;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

static void print_files(FILE* out, const char* key, const FileRecord* files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "%s %" PRIu64 " %" PRIx64 " %" PRIx64 " ", key, files[i].size, files[i].checksum,
                files[i].fingerprint);
        print_last(out, files[i].path);
    }
}

static bool parse_file(FileRecord* file, const char* value) {
    int path = 0;
    if (sscanf(value, "%" SCNu64 " %" SCNx64 " %" SCNx64 " %n", &file->size, &file->checksum, &file->fingerprint,
               &path) != 3 || path == 0) {
        return false;
    }
    file->path = parse_last(value + path);
    return true;
}

static bool parse_descriptor(Descriptor* descriptor, const char* value) {
    int recipe = 0;
    if (sscanf(value, "%9d %n", &descriptor->fd, &recipe) != 1 || recipe == 0) {
        return false;
    }
    descriptor->recipe = parse_last(value + recipe);
    return descriptor->fd >= 0;
}

static void print_ranges(FILE* out, const char* key, const Range* ranges, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Range* range = &ranges[i];
        fprintf(out, "%s %" PRIx64 " %" PRIx64 " %s %s\n", key, range->start, range->end, range->kind, range->policy);
    }
}

static bool parse_range(Range** ranges, size_t* count, const char* text) {
    uint64_t floor = *count > 0 ? (*ranges)[*count - 1].end : 0;
    Range* range = APPEND(*ranges, *count);
    return sscanf(text, "%" SCNx64 " %" SCNx64 " %15[a-z] %15[a-z]",
                  &range->start, &range->end, range->kind, range->policy) == 4
        && floor <= range->start && range->start < range->end;
}

bool manifest_add_range(Manifest* manifest, const char* text) {
    return parse_range(&manifest->ranges, &manifest->range_count, text);
}

const FileRecord* manifest_find_part(const Manifest* manifest, const char* name) {
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (strcmp(manifest->parts[i].path, name) == 0) {
            return &manifest->parts[i];
        }
    }
    return NULL;
}

bool manifest_is_packed(const Manifest* manifest) {
    return manifest_find_part(manifest, manifest->memory) == NULL;
}

bool holds_memory(const char* part) {
    return fnmatch(PAGES_PATTERN "*", part, 0) == 0;
}

char* unpacked_name(const char* part) {
    return fnmatch(PAGES_PATTERN PACKED_SUFFIX, part, 0) != 0
        ? NULL : format_text("%.*s", (int) (strlen(part) - strlen(PACKED_SUFFIX)), part);
}

static bool parse_line(Manifest* manifest, char* key) {
    char* value = strchr(key, ' ');
    if (value == NULL) {
        return false;
    }
    *value++ = '\0';
    if (strcmp(key, "range") == 0) {
        return manifest_add_range(manifest, value);
    } else if (strcmp(key, "span") == 0) {
        return parse_range(&manifest->spans, &manifest->span_count, value);
    } else if (strcmp(key, "part") == 0) {
        return parse_file(APPEND(manifest->parts, manifest->part_count), value);
    } else if (strcmp(key, "needs") == 0) {
        return parse_file(APPEND(manifest->needs, manifest->need_count), value);
    } else if (strcmp(key, "descriptor") == 0) {
        return parse_descriptor(APPEND(manifest->descriptors, manifest->descriptor_count), value);
    }
    for (size_t i = 0; i < COUNT(TEXTS); i++) {
        if (strcmp(key, TEXTS[i].key) == 0 && MEMBER(char*, manifest, TEXTS[i]) == NULL) {
            MEMBER(char*, manifest, TEXTS[i]) = parse_last(value);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT(NUMBERS); i++) {
        if (strcmp(key, NUMBERS[i].key) == 0) {
            return sscanf(value, "%" SCNu64, &MEMBER(uint64_t, manifest, NUMBERS[i])) == 1;
        }
    }
    return false;
}

static bool is_consistent(const Manifest* manifest) {
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        if ((uint64_t) manifest->descriptors[i].fd >= manifest->free_fd) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (strchr(manifest->parts[i].path, '/') != NULL) {
            return false;
        }
    }
    return manifest->memory != NULL && manifest->generation != NULL && strchr(manifest->generation, '/') == NULL
        && manifest->jdk != NULL && manifest->cpu_features != NULL && manifest->part_count > 0
        && manifest->channel < manifest->free_fd && manifest->free_fd < ID_LIMIT && manifest->pid < ID_LIMIT;
}

static bool parse_body(Manifest* manifest, char* lines) {
    strsep(&lines, "\n");
    for (int number = 2; lines != NULL && *lines != '\0'; number++) {
        if (!parse_line(manifest, strsep(&lines, "\n"))) {
            return problem("its manifest is damaged in line %d", number);
        }
    }
    return is_consistent(manifest) || problem("its manifest is incomplete");
}

bool manifest_parse(Manifest* manifest, const char* text, size_t length) {
    size_t magic = strlen(MANIFEST_MAGIC);
    if (length < magic + CHECKSUM_LENGTH || memcmp(text, MANIFEST_MAGIC, magic) != 0) {
        return problem("its manifest is damaged, or was not written by Thaw JDK");
    }

    size_t body = length - CHECKSUM_LENGTH;
    char expected[CHECKSUM_LENGTH + 1];
    snprintf(expected, sizeof(expected), CHECKSUM_FORMAT, checksum_bytes(text, body));
    char* lines = format_text("%.*s", (int) body, text);
    unsigned long version = strtoul(lines + strnlen(lines, magic), NULL, 10);

    bool ok;
    if (memcmp(text + body, expected, CHECKSUM_LENGTH) != 0) {
        ok = problem("its manifest is damaged: the checksum is wrong");
    } else if (version != MANIFEST_VERSION) {
        ok = problem("it has format version %lu, and this JDK reads version %d; use the JDK that wrote it",
                     version, MANIFEST_VERSION);
    } else {
        ok = parse_body(manifest, lines);
    }
    free(lines);
    return ok;
}

char* manifest_format(const Manifest* manifest) {
    char* text;
    size_t length;
    FILE* out = allocated(open_memstream(&text, &length));

    fprintf(out, MANIFEST_MAGIC "%d\n", MANIFEST_VERSION);
    for (size_t i = 0; i < COUNT(TEXTS); i++) {
        fprintf(out, "%s ", TEXTS[i].key);
        print_last(out, MEMBER(char*, manifest, TEXTS[i]));
    }
    for (size_t i = 0; i < COUNT(NUMBERS); i++) {
        fprintf(out, "%s %" PRIu64 "\n", NUMBERS[i].key, MEMBER(uint64_t, manifest, NUMBERS[i]));
    }
    print_ranges(out, "range", manifest->ranges, manifest->range_count);
    print_ranges(out, "span", manifest->spans, manifest->span_count);
    print_files(out, "part", manifest->parts, manifest->part_count);
    print_files(out, "needs", manifest->needs, manifest->need_count);
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        fprintf(out, "descriptor %d ", manifest->descriptors[i].fd);
        print_last(out, manifest->descriptors[i].recipe);
    }

    fflush(out);
    fprintf(out, CHECKSUM_FORMAT, checksum_bytes(text, length));
    fclose(out);
    return text;
}

static void free_files(FileRecord* files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(files[i].path);
    }
    free(files);
}

void manifest_free(Manifest* manifest) {
    for (size_t i = 0; i < COUNT(TEXTS); i++) {
        free(MEMBER(char*, manifest, TEXTS[i]));
    }
    free(manifest->ranges);
    free(manifest->spans);
    free_files(manifest->parts, manifest->part_count);
    free_files(manifest->needs, manifest->need_count);
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        free(manifest->descriptors[i].recipe);
    }
    free(manifest->descriptors);
    memset(manifest, 0, sizeof(*manifest));
}
