/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/file_systems.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

char* read_line_after(const char* path, const char* beginning) {
    SCOPED(FILE)* file = fopen(path, "re");
    OWNED char* line = NULL;
    size_t capacity = 0;
    while (file != NULL && getline(&line, &capacity, file) > 0) {
        if (starts_with(line, beginning)) {
            line[strcspn(line, "\n")] = '\0';
            return copy_text(line + strlen(beginning));
        }
    }
    return copy_text("");
}

uint64_t proc_status_number(pid_t pid, const char* name, int base) {
    OWNED char* path = format_text("/proc/%d/status", pid);
    OWNED char* value = read_line_after(path, name);
    return strtoull(value, NULL, base);
}

uint64_t proc_stat_field(pid_t pid, StatField field) {
    OWNED char* path = format_text("/proc/%d/stat", pid);
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    char line[1024] = "";
    if (read(fd, line, sizeof(line) - 1) <= 0) {
        return 0;
    }
    /* The name is the second field, and may hold any character. */
    const char* rest = strrchr(line, ')');
    for (unsigned i = 2; rest != NULL && i < field; i++) {
        rest = strchr(rest + 1, ' ');
    }
    return rest != NULL ? strtoull(rest, NULL, 10) : 0;
}

bool proc_environment(pid_t pid, Strings* variables) {
    OWNED char* path = format_text("/proc/%d/environ", pid);
    SCOPED(FILE)* in = fopen(path, "re");
    OWNED char* variable = NULL;
    for (size_t capacity = 0; in != NULL && getdelim(&variable, &capacity, '\0', in) > 0;) {
        strings_add(variables, "%s", variable);
    }
    return in != NULL;
}

char* descriptor_path(int fd) {
    return format_text("/proc/self/fd/%d", fd);
}

char* own_program(void) {
    char* path = realpath("/proc/self/exe", NULL);
    return path != NULL ? path : copy_text("/proc/self/exe");
}

char* jdk_home(void) {
    OWNED char* program = own_program();
    OWNED char* folder = parent_path(program);
    return parent_path(folder);
}
