/* SPDX-License-Identifier: GPL-2.0-only */

/* Has CRIU's parser read a copy of this process's vDSO. The arguments are a place in its ELF header, and a new byte. */

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util-vdso.h"

/* The parasite has these two. */
int std_strncmp(const char* first, const char* second, size_t length) {
    return strncmp(first, second, length);
}

void print_on_level(unsigned int level, const char* format, ...) {
    va_list arguments;

    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

static unsigned char* copy_vdso(size_t* size) {
    FILE* maps = fopen("/proc/self/maps", "r");
    unsigned long start, end;
    char line[4096];

    while (fgets(line, sizeof(line), maps)) {
        if (strstr(line, "[vdso]") && sscanf(line, "%lx-%lx", &start, &end) == 2) {
            *size = end - start;
            return memcpy(malloc(*size), (void*) start, *size);
        }
    }
    exit(2);
}

int main(int argc, char** argv) {
    struct vdso_symtable table = VDSO_SYMTABLE_INIT;
    size_t size;
    unsigned char* vdso = copy_vdso(&size);

    vdso[atoi(argv[1])] = atoi(argv[2]);
    if (vdso_fill_symtable((uintptr_t) vdso, size, &table))
        return 1;

    printf("found %s\n", table.symbols[VDSO_SYMBOL_GTOD].name);
    return 0;
}
