/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cracimage.h"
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
