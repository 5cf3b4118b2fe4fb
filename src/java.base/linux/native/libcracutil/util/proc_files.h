/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROC_FILES_H
#define CRAC_PROC_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/strings_list.h"

/* The rest of a file's first line with that beginning, or an empty text. */
char* read_line_after(const char* path, const char* beginning);

/* A number in /proc/PID/status, after a name such as "Threads:". It is 0 if the process has gone. */
uint64_t proc_status_number(pid_t pid, const char* name, int base);

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
typedef enum { STAT_PARENT = 4, STAT_FIRST_STACK = 28 } StatField;

uint64_t proc_stat_field(pid_t pid, StatField field);

/* Adds the variables that a process was started with. False if they cannot be read. */
bool proc_environment(pid_t pid, Strings* variables);

/* The path of a descriptor in /proc/self/fd. */
char* descriptor_path(int fd);

/* The path of this program. */
char* own_program(void);

/* The JDK that this program belongs to. */
char* jdk_home(void);

#endif
