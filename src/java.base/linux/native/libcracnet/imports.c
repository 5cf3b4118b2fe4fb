/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "imports.h"

#if defined(__x86_64__)
#define CALL_SLOT    R_X86_64_JUMP_SLOT
#define ADDRESS_SLOT R_X86_64_GLOB_DAT
#else
#define CALL_SLOT    R_AARCH64_JUMP_SLOT
#define ADDRESS_SLOT R_AARCH64_GLOB_DAT
#endif

typedef struct {
    const struct dl_phdr_info* library;
    const Elf64_Sym* symbols;
    const char* names;
} Imports;

static const Elf64_Phdr* find_segment(const struct dl_phdr_info* library, Elf64_Word type) {
    for (int i = 0; i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type == type) {
            return &library->dlpi_phdr[i];
        }
    }
    return NULL;
}

static bool has_address(const struct dl_phdr_info* library, uintptr_t address) {
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr* segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - (library->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            return true;
        }
    }
    return false;
}

/* 0 if it has no such entry. */
static uintptr_t dynamic_value(const struct dl_phdr_info* library, Elf64_Sxword tag) {
    const Elf64_Phdr* segment = find_segment(library, PT_DYNAMIC);
    if (segment == NULL) {
        return 0;
    }
    for (const Elf64_Dyn* entry = (void*) (library->dlpi_addr + segment->p_vaddr); entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            return entry->d_un.d_val;
        }
    }
    return 0;
}

/* The dynamic linker has added the library's base to these, unless their segment is read-only. */
static const void* dynamic_address(const struct dl_phdr_info* library, Elf64_Sxword tag) {
    uintptr_t value = dynamic_value(library, tag);
    if (value != 0 && value < library->dlpi_addr) {
        value += library->dlpi_addr;
    }
    return (const void*) value;
}

/* The dynamic linker protects the whole pages of one segment, once it has filled them. */
static bool is_protected(const struct dl_phdr_info* library, uintptr_t page, uintptr_t page_size) {
    const Elf64_Phdr* segment = find_segment(library, PT_GNU_RELRO);
    if (segment == NULL) {
        return false;
    }
    uintptr_t start = library->dlpi_addr + segment->p_vaddr;
    return page + page_size > start && page + page_size <= start + segment->p_memsz;
}

static void write_slot(const struct dl_phdr_info* library, void** slot, void* value) {
    uintptr_t page_size = (uintptr_t) getpagesize();
    uintptr_t page = (uintptr_t) slot & ~(page_size - 1);
    if (!is_protected(library, page, page_size)) {
        *slot = value;
    } else if (mprotect((void*) page, page_size, PROT_READ | PROT_WRITE) == 0) {
        *slot = value;
        mprotect((void*) page, page_size, PROT_READ);
    }
}

static void redirect_in_table(const Imports* imports, Elf64_Sxword address_tag, Elf64_Sxword size_tag,
                              const Redirection* redirection) {
    const Elf64_Rela* table = dynamic_address(imports->library, address_tag);
    size_t count = table != NULL ? dynamic_value(imports->library, size_tag) / sizeof(*table) : 0;
    /* Those that name no symbol come first, and are most of a large library's. */
    size_t first = address_tag == DT_RELA ? dynamic_value(imports->library, DT_RELACOUNT) : 0;
    for (size_t i = first; i < count; i++) {
        uint64_t type = ELF64_R_TYPE(table[i].r_info);
        const Elf64_Sym* symbol = &imports->symbols[ELF64_R_SYM(table[i].r_info)];
        if ((type != CALL_SLOT && type != ADDRESS_SLOT) || symbol->st_shndx != SHN_UNDEF) {
            continue;
        }
        void** slot = (void**) (imports->library->dlpi_addr + table[i].r_offset);
        if (strcmp(imports->names + symbol->st_name, redirection->name) == 0 && *slot != redirection->replacement) {
            write_slot(imports->library, slot, redirection->replacement);
        }
    }
}

static void redirect_in_library(const struct dl_phdr_info* library, const Redirection* redirection) {
    Imports imports = { library, dynamic_address(library, DT_SYMTAB), dynamic_address(library, DT_STRTAB) };
    if (imports.symbols != NULL && imports.names != NULL
        && !has_address(library, (uintptr_t) redirection->replacement)) {
        redirect_in_table(&imports, DT_JMPREL, DT_PLTRELSZ, redirection);
        redirect_in_table(&imports, DT_RELA, DT_RELASZ, redirection);
    }
}

typedef struct {
    struct dl_phdr_info* items;
    size_t count;
} Libraries;

static int note_library(struct dl_phdr_info* library, size_t size, void* context) {
    Libraries* libraries = context;
    struct dl_phdr_info* more = realloc(libraries->items, (libraries->count + 1) * sizeof(*more));
    if (more == NULL) {
        return 1;
    }
    libraries->items = more;
    more[libraries->count] = *library;
    more[libraries->count].dlpi_name = strdup(library->dlpi_name);
    libraries->count++;
    return 0;
}

/* Its handle, unless it has gone. The list has a library before it is relocated, and this waits for that. */
static void* hold(const struct dl_phdr_info* library) {
    void* handle = library->dlpi_name != NULL ? dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    struct link_map* map;
    if (handle != NULL && (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0 || map->l_addr != library->dlpi_addr)) {
        dlclose(handle);
        return NULL;
    }
    return handle;
}

static int count_loads(struct dl_phdr_info* library, size_t size, void* loads) {
    *(unsigned long long*) loads = library->dlpi_adds;
    return 1;
}

void redirect_new_imports(const Redirection* redirections) {
    static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
    static _Atomic unsigned long long handled_loads;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads == handled_loads) {
        return;
    }
    Libraries libraries = { 0 };
    dl_iterate_phdr(note_library, &libraries);
    for (size_t i = 0; i < libraries.count; i++) {
        void* handle = hold(&libraries.items[i]);
        if (handle != NULL) {
            pthread_mutex_lock(&writing);
            for (const Redirection* each = redirections; each->name != NULL; each++) {
                redirect_in_library(&libraries.items[i], each);
            }
            pthread_mutex_unlock(&writing);
            dlclose(handle);
        }
        free((char*) libraries.items[i].dlpi_name);
    }
    free(libraries.items);
    handled_loads = loads;
}
