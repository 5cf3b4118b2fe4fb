/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/path_set.h"

typedef struct {
    const char* path;
    size_t index;
} Entry;

static int compare(const void* first, const void* second) {
    return strcmp(((const Entry*) first)->path, ((const Entry*) second)->path);
}

void path_set_add(PathSet* set, const char* path, size_t index) {
    Entry* entry = allocate(sizeof(Entry) + strlen(path) + 1);
    *entry = (Entry){ strcpy((char*) (entry + 1), path), index };
    Entry** found = allocated(tsearch(entry, &set->tree, compare));
    if (*found != entry) {
        free(entry);
    }
}

void PathSet_cleanup(PathSet* set) {
    tdestroy(set->tree, free);
    set->tree = NULL;
}

long path_set_find(const PathSet* set, const char* path) {
    Entry** found = tfind(&(Entry){ path, 0 }, &set->tree, compare);
    return found != NULL ? (long) (*found)->index : -1;
}

long path_set_find_above(const PathSet* set, const char* path) {
    OWNED char* above = copy_text(path);
    long index = path_set_find(set, above);
    for (char* slash; index < 0 && (slash = strrchr(above, '/')) != NULL; index = path_set_find(set, above)) {
        *slash = '\0';
    }
    return index;
}
