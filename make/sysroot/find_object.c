/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* libgcc's unwinder asks this of glibc 2.35 and later. */

#define _GNU_SOURCE
#include <link.h>
#include <stddef.h>
#include <stdint.h>

/* The start of struct dl_find_object, on 64-bit architectures. */
typedef struct {
    unsigned long long flags;
    void *map_start, *map_end, *link_map, *eh_frame;
} FoundObject;

typedef struct {
    uintptr_t address;
    FoundObject* result;
} Search;

static int examine(struct dl_phdr_info* object, size_t size __attribute__((unused)), void* context) {
    const Search* search = context;
    FoundObject found = { 0 };
    for (const ElfW(Phdr)* segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME) {
            found.eh_frame = (void*) start;
        } else if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz) {
            found.map_start = (void*) start;
            found.map_end = (void*) (start + segment->p_memsz);
        }
    }
    *search->result = found;
    return found.map_end != NULL;
}

int _dl_find_object(void* address, FoundObject* result) {
    return dl_iterate_phdr(examine, &(Search){ (uintptr_t) address, result }) ? 0 : -1;
}
