/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layers.h"

#define MAX_LAYERS 64

typedef struct {
    char* paths[MAX_LAYERS];
    size_t count;
} Chain;

static PageSource* open_file(const char* path) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0 && !packed_has_magic(fd)) {
        problem("%s is not a packed file; jcrac vm pack makes one", path);
        close(fd);
        return NULL;
    }
    return packed_source(plain_source(fd, path));
}

static char* directory_of(const char* path) {
    return dirname(format_text("%s", path));
}

static bool open_parents(PageSource* layer, Chain* chain) {
    for (const PackedFacts* facts; (facts = packed_facts(layer))->parent_name != NULL; ) {
        if (chain->count == MAX_LAYERS) {
            return problem("it has more than %d layers", MAX_LAYERS);
        }
        char* path = format_text("%s/%s", directory_of(realpath(layer->name, NULL) ?: layer->name), facts->parent_name);
        PageSource* parent = open_file(chain->paths[chain->count++] = path);
        if (parent == NULL) {
            return problem("%s needs its parent: %s", layer->name, problem_text());
        }
        packed_set_parent(layer, parent);
        if (packed_facts(parent)->identity != facts->parent_identity || parent->size != layer->size || parent->unit != layer->unit) {
            return problem("%s has changed since the layer %s was made over it; put the old file back", path, layer->name);
        }
        layer = parent;
    }
    return true;
}

static PageSource* open_chain(const char* path, Chain* chain) {
    *chain = (Chain) { { format_text("%s", path) }, 1 };
    PageSource* top = open_file(path);
    if (top != NULL && !open_parents(top, chain)) {
        top->close(top);
        return NULL;
    }
    return top;
}

PageSource* layers_open(const char* path) {
    Chain chain;
    return open_chain(path, &chain);
}

static Chain chain_of(const char* path) {
    Chain chain;
    PageSource* top = open_chain(path, &chain);
    if (top != NULL) {
        top->close(top);
    }
    return chain;
}

bool layers_include(const char* packed, const char* path) {
    Chain chain = chain_of(packed);
    bool found = false;
    for (size_t i = 0; i < chain.count; i++) {
        found |= is_same_file(chain.paths[i], path);
    }
    return found;
}

bool layers_have_room(const char* packed) {
    return chain_of(packed).count < MAX_LAYERS
        || problem("%s has %d layers, which is the limit; unpack it, and pack that as a new parent", packed, MAX_LAYERS);
}

char* layers_name_parent(const char* layer, const char* parent) {
    const char *directory = realpath(directory_of(layer), NULL), *target = realpath(parent, NULL);
    if (directory == NULL || target == NULL) {
        system_problem("cannot write %s", layer);
        return NULL;
    }
    char* from = format_text("%s/", strcmp(directory, "/") == 0 ? "" : directory);
    size_t shared = 0;
    for (size_t i = 0; from[i] != '\0' && from[i] == target[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    char* name = format_text("%s", target + shared);
    for (const char* rest = from + shared; (rest = strchr(rest, '/')) != NULL; rest++) {
        name = format_text("../%s", name);
    }
    return name;
}
