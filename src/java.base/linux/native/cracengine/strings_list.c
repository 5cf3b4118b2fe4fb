/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "problem.h"
#include "strings_list.h"

void strings_add(Strings* list, const char* format, ...) {
    va_list args;
    va_start(args, format);
    if (vasprintf(APPEND(list->items, list->count), format, args) < 0) {
        abort();
    }
    va_end(args);
}

char** strings_to_vector(Strings* list) {
    list->items = grow_array(list->items, list->count, sizeof(char*));
    return list->items;
}

const char* strings_next(const Strings* list, const char* prefix, size_t* position) {
    size_t length = strlen(prefix);
    while (*position < list->count) {
        const char* item = list->items[(*position)++];
        if (strncmp(item, prefix, length) == 0) {
            return item + length;
        }
    }
    return NULL;
}

const char* strings_last(const Strings* list, const char* prefix, const char* fallback) {
    size_t position = 0;
    for (const char* value; (value = strings_next(list, prefix, &position)) != NULL; ) {
        fallback = value;
    }
    return fallback;
}

/* Buffering cannot take too much: the two sides of a channel take turns. */
bool strings_read(Strings* list, int fd) {
    FILE* in = fdopen(dup(fd), "r");
    if (in == NULL) {
        return false;
    }
    char* item = NULL;
    size_t capacity = 0;
    ssize_t length;
    while ((length = getdelim(&item, &capacity, '\0', in)) > 1) {
        strings_add(list, "%s", item);
    }
    free(item);
    fclose(in);
    return length == 1;
}

bool strings_write(const Strings* list, int fd) {
    FILE* out = fdopen(dup(fd), "w");
    if (out == NULL) {
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        fwrite(list->items[i], 1, strlen(list->items[i]) + 1, out);
    }
    fputc('\0', out);
    bool ok = !ferror(out);
    return fclose(out) == 0 && ok;
}
