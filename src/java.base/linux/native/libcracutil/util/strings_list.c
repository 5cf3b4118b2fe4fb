/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/strings_list.h"

void strings_add(Strings* list, const char* format, ...) {
    va_list args;
    va_start(args, format);
    *APPEND(list->items, list->count) = format_list(format, args);
    va_end(args);
}

void strings_add_all(Strings* list, char* const* vector) {
    for (; *vector != NULL; vector++) {
        strings_add(list, "%s", *vector);
    }
}

char** strings_to_vector(Strings* list) {
    list->items = grow_array(list->items, list->count, sizeof(char*));
    return list->items;
}

static int by_text(const void* first, const void* second) {
    return strcmp(*(char* const*) first, *(char* const*) second);
}

void strings_sort(Strings* list) {
    if (list->count > 0) {
        qsort(list->items, list->count, sizeof(char*), by_text);
    }
}

bool strings_have(const Strings* sorted, const char* text) {
    return sorted->count > 0 && bsearch(&text, sorted->items, sorted->count, sizeof(char*), by_text) != NULL;
}

void strings_warn(Strings* warnings) {
    for (size_t i = 0; i < warnings->count; i++) {
        fprintf(stderr, "Warning: %s\n", warnings->items[i]);
    }
    Strings_cleanup(warnings);
}

void Strings_cleanup(Strings* list) {
    for (size_t i = 0; i < list->count; i++) {
        memory_cleanup(&list->items[i]);
    }
    memory_cleanup(&list->items);
    *list = (Strings){ 0 };
}

bool starts_with(const char* text, const char* start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char* text, const char* end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}
