/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "image/process_plan.h"
#include "restorer/cpu.h"
#include "restorer/script.h"
#include "restorer/vdso.h"
#include "util/cleanup.h"
#include "util/error.h"

bool vdso_find(Vdso* vdso, Error* error) {
    *vdso = (Vdso){ .code = getauxval(AT_SYSINFO_EHDR) };
    SCOPED(FILE)* maps = fopen("/proc/self/maps", "re");
    if (maps == NULL) {
        return fail_system(error, "cannot read /proc/self/maps");
    }
    OWNED char* line = NULL;
    uint64_t start, end;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        /* gVisor gives the code no name. */
        if (sscanf(line, "%" SCNx64 "-%" SCNx64, &start, &end) != 2
            || (start != vdso->code && (strchr(line, '/') != NULL || strstr(line, "[vvar") == NULL))) {
            continue;
        }
        if (vdso->count == VDSO_MAPPING_LIMIT || (vdso->count > 0 && start != vdso->bounds[vdso->count])) {
            return fail(error, "this kernel lays its vDSO out in a way that this JDK does not know");
        }
        vdso->bounds[vdso->count++] = start;
        vdso->bounds[vdso->count] = end;
        if (start == vdso->code) {
            vdso->code_length = end - start;
        }
    }
    return true;
}

/* The kernel maps the whole file, with its section headers. */
static uint32_t offset_of(const char* name) {
    const char* file = (const char*) getauxval(AT_SYSINFO_EHDR);
    if (file == NULL) {
        return 0;
    }
    const Elf64_Ehdr* header = (const Elf64_Ehdr*) file;
    const Elf64_Shdr* sections = (const Elf64_Shdr*) (file + header->e_shoff);
    for (const Elf64_Shdr* table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Sym* symbols = (const Elf64_Sym*) (file + table->sh_offset);
        for (size_t i = 0; table->sh_type == SHT_DYNSYM && i < table->sh_size / sizeof(*symbols); i++) {
            if (strcmp(file + sections[table->sh_link].sh_offset + symbols[i].st_name, name) == 0) {
                const Elf64_Shdr* code = &sections[symbols[i].st_shndx];
                return (uint32_t) (symbols[i].st_value - code->sh_addr + code->sh_offset);
            }
        }
    }
    return 0;
}

void vdso_find_functions(uint32_t offsets[VDSO_FUNCTION_LIMIT]) {
    for (size_t i = 0; CPU_VDSO_FUNCTIONS[i] != NULL; i++) {
        offsets[i] = offset_of(CPU_VDSO_FUNCTIONS[i]);
    }
}

static size_t size_of(const Vdso* vdso) {
    return vdso->bounds[vdso->count] - vdso->bounds[0];
}

size_t vdso_room(const Vdso* vdso, const PlannedVdso* planned) {
    return size_of(vdso) + planned->code_length;
}

static void move(Script* script, uint64_t from, uint64_t to, uint64_t length) {
    script_call(script,
                (Call){ SYS_mremap, { from, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, to }, 0, NULL, FOR_VDSO });
}

static void move_all(const Vdso* vdso, Script* script, uint64_t from, uint64_t to) {
    for (size_t i = 0; i < vdso->count; i++) {
        uint64_t offset = vdso->bounds[i] - vdso->bounds[0];
        move(script, from + offset, to + offset, vdso->bounds[i + 1] - vdso->bounds[i]);
    }
}

void vdso_lay_aside(const Vdso* vdso, Script* script, char* room) {
    move_all(vdso, script, vdso->bounds[0], ADDRESS(room));
}

static bool is_same(const Vdso* vdso, const ProcessPlan* plan) {
    const PlannedVdso* old = &plan->process->vdso;
    return old->end - old->start == size_of(vdso) && old->code - old->start == vdso->code - vdso->bounds[0]
           && old->code_length == vdso->code_length
           && memcmp(plan->bytes + old->code_at, (const void*) vdso->code, old->code_length) == 0;
}

/* The far jumps take the place of the last bytes, which follow all that is loaded. */
static void redirect(const PlannedVdso* old, char* code, uint64_t new_code) {
    uint32_t offsets[VDSO_FUNCTION_LIMIT] = { 0 };
    vdso_find_functions(offsets);
    for (size_t i = 0; i < VDSO_FUNCTION_LIMIT; i++) {
        /* A function that stays finds the kernel's data empty, and makes a system call. */
        if (old->functions[i] != 0 && offsets[i] != 0) {
            cpu_redirect(code + old->functions[i], code + old->code_length - (i + 1) * CPU_FAR_JUMP_BYTES,
                         new_code + offsets[i]);
        }
    }
}

void vdso_put_back(const Vdso* vdso, const ProcessPlan* plan, Script* script, char* room) {
    const PlannedVdso* old = &plan->process->vdso;
    if (old->code_length == 0) {
        return;
    }
    if (is_same(vdso, plan)) {
        move_all(vdso, script, ADDRESS(room), old->start);
        script_call(script, (Call){ SYS_munmap, { ADDRESS(room), vdso_room(vdso, old) }, 0, NULL, FOR_VDSO });
        return;
    }
    char* code = memcpy(room + size_of(vdso), plan->bytes + old->code_at, old->code_length);
    redirect(old, code, ADDRESS(room) + (vdso->code - vdso->bounds[0]));
    __builtin___clear_cache(code, code + old->code_length);
    const uint64_t flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    script_call(
        script,
        (Call){ SYS_mmap, { old->start, old->end - old->start, PROT_READ, flags, (uint64_t) -1 }, 0, NULL, FOR_VDSO });
    move(script, ADDRESS(code), old->code, old->code_length);
    script_call(script,
                (Call){ SYS_mprotect, { old->code, old->code_length, PROT_READ | PROT_EXEC }, 0, NULL, FOR_VDSO });
}
