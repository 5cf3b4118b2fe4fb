/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "path_set.h"
#include "problem.h"

typedef struct {
    const char* path;
    size_t index;
} Entry;

static int compare(const void* first, const void* second) {
    return strcmp(((const Entry*) first)->path, ((const Entry*) second)->path);
}

void path_set_add(PathSet* set, const char* path, size_t index) {
    Entry* entry = allocate(sizeof(Entry));
    *entry = (Entry) { path, index };
    allocated(tsearch(entry, &set->tree, compare));
}

long path_set_find(const PathSet* set, const char* path) {
    Entry** found = tfind(&(Entry) { path, 0 }, &set->tree, compare);
    return found != NULL ? (long) (*found)->index : -1;
}

long path_set_find_above(const PathSet* set, const char* path) {
    char* above = format_text("%s", path);
    long index = path_set_find(set, above);
    for (char* slash; index < 0 && (slash = strrchr(above, '/')) != NULL; index = path_set_find(set, above)) {
        *slash = '\0';
    }
    free(above);
    return index;
}
