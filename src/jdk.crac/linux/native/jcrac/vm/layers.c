/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"
#include "util/strings_list.h"
#include "vm/layers.h"

#define MAX_LAYERS 64

static PageSource* open_file(const char* path, Error* error) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0 && !packed_has_magic(fd)) {
        fail(error, "%s is not a packed file; jcrac vm pack makes one", path);
        close(fd);
        return NULL;
    }
    return packed_source(plain_source(fd, path, error), error);
}

static bool open_parents(PageSource* layer, Strings* chain, Error* error) {
    for (const PackedFacts* facts; (facts = packed_facts(layer))->parent_name != NULL;) {
        if (chain->count == MAX_LAYERS) {
            return fail(error, "it has more than %d layers", MAX_LAYERS);
        }
        OWNED char* real = realpath(layer->name, NULL);
        OWNED char* directory = parent_path(real != NULL ? real : layer->name);
        strings_add(chain, "%s/%s", directory, facts->parent_name);
        const char* path = chain->items[chain->count - 1];
        PageSource* parent = open_file(path, error);
        if (parent == NULL) {
            return error_wrap(error, "%s needs its parent: %s", layer->name, error_text(error));
        }
        packed_set_parent(layer, parent);
        if (packed_facts(parent)->identity != facts->parent_identity || parent->size != layer->size
            || parent->unit != layer->unit) {
            return fail(error, "%s has changed since the layer %s was made over it; put the old file back", path,
                        layer->name);
        }
        layer = parent;
    }
    return true;
}

static PageSource* open_chain(const char* path, Strings* chain, Error* error) {
    strings_add(chain, "%s", path);
    PageSource* top = open_file(path, error);
    if (top != NULL && !open_parents(top, chain, error)) {
        top->close(top);
        return NULL;
    }
    return top;
}

PageSource* layers_open(const char* path, Error* error) {
    SCOPED(Strings) chain = { 0 };
    return open_chain(path, &chain, error);
}

static Strings chain_of(const char* path) {
    Strings chain = { 0 };
    PageSource* top = open_chain(path, &chain, IGNORE_ERROR);
    PageSource_cleanup(&top);
    return chain;
}

bool layers_include(const char* packed, const char* path) {
    SCOPED(Strings) chain = chain_of(packed);
    bool found = false;
    for (size_t i = 0; i < chain.count; i++) {
        found |= is_same_file(chain.items[i], path);
    }
    return found;
}

bool layers_have_room(const char* packed, Error* error) {
    SCOPED(Strings) chain = chain_of(packed);
    if (chain.count >= MAX_LAYERS) {
        return fail(error, "%s has %d layers, which is the limit; unpack it, and pack that as a new parent", packed,
                    MAX_LAYERS);
    }
    return true;
}

char* layers_name_parent(const char* layer, const char* parent, Error* error) {
    const char *directory = realpath(parent_path(layer), NULL), *target = realpath(parent, NULL);
    if (directory == NULL || target == NULL) {
        fail_system(error, "cannot write %s", layer);
        return NULL;
    }
    char* from = format_text("%s/", strcmp(directory, "/") == 0 ? "" : directory);
    size_t shared = 0;
    for (size_t i = 0; from[i] != '\0' && from[i] == target[i]; i++) {
        if (from[i] == '/') {
            shared = i + 1;
        }
    }
    char* name = copy_text(target + shared);
    for (const char* rest = from + shared; (rest = strchr(rest, '/')) != NULL; rest++) {
        name = format_text("../%s", name);
    }
    return name;
}
