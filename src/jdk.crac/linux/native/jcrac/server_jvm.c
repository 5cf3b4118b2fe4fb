/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "children.h"
#include "cracimage.h"
#include "descendants.h"
#include "server_jvm.h"

#define LIBRARY "/libjvm.so\n"

/* The path of the one that a process has mapped, or NULL. */
static char* find_library(pid_t pid) {
    FILE* maps = fopen(format_text("/proc/%d/maps", pid), "re");
    char *line = NULL, *path = NULL;
    for (size_t capacity = 0; path == NULL && maps != NULL && getline(&line, &capacity, maps) > 0; ) {
        path = strstr(line, LIBRARY) != NULL ? format_text("%.*s", (int) strcspn(strchr(line, '/'), "\n"), strchr(line, '/')) : NULL;
    }
    free(line);
    if (maps != NULL) {
        fclose(maps);
    }
    return path;
}

bool server_jvm_is_ours(pid_t pid) {
    const char* library = find_library(pid);
    return library != NULL && access(format_text("%.*s/../cracengine", (int) (strrchr(library, '/') - library), library), X_OK) == 0;
}

static bool has_socket(pid_t pid, uint64_t inode) {
    glob_t descriptors = { 0 };
    bool found = false;
    glob(format_text("/proc/%d/fd/*", pid), GLOB_NOSORT, NULL, &descriptors);
    for (size_t i = 0; !found && i < descriptors.gl_pathc; i++) {
        struct stat status;
        found = stat(descriptors.gl_pathv[i], &status) == 0 && S_ISSOCK(status.st_mode) && status.st_ino == inode;
    }
    globfree(&descriptors);
    return found;
}

/* Each port has a space before and after it. */
static char* ports_of(pid_t pid) {
    char* ports = format_text(" ");
    const char* const tables[] = { "/proc/net/tcp", "/proc/net/tcp6" };
    for (size_t i = 0; i < COUNT(tables); i++) {
        FILE* in = fopen(tables[i], "re");
        for (char line[256]; in != NULL && fgets(line, sizeof(line), in) != NULL; ) {
            unsigned port;
            uint64_t inode;
            if (sscanf(line, "%*d: %*[0-9A-F]:%x %*s 0A %*s %*s %*s %*s %*s %" SCNu64, &port, &inode) == 2 && has_socket(pid, inode)) {
                ports = format_text("%s%u ", ports, port);
            }
        }
        if (in != NULL) {
            fclose(in);
        }
    }
    return ports;
}

char* server_jvm_describe_ports(void) {
    Pids all = descendants_list();
    char* ports = format_text("%s", "");
    for (size_t i = 0; i < all.count; i++) {
        ports = format_text("%s%s", ports, ports_of(all.pids[i]) + 1);
    }
    free(all.pids);
    return *ports == '\0' ? ports : format_text(" (the application listens on port %.*s)", (int) strlen(ports) - 1, ports);
}

pid_t server_jvm_find(int port) {
    Pids all = descendants_list();
    pid_t jvm = -1;
    int jvms = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (find_library(all.pids[i]) != NULL) {
            jvm = all.pids[i];
            jvms++;
            if (strstr(ports_of(jvm), format_text(" %d ", port)) != NULL) {
                jvms = 1;
                break;
            }
        }
    }
    free(all.pids);
    if (jvms != 1) {
        problem("the command runs %d JVMs, and none of them listens on port %d", jvms, port);
        return -1;
    }
    if (!server_jvm_is_ours(jvm)) {
        problem("the command runs another JDK, with %s; have it use JAVA_HOME, or %s", find_library(jvm) ?: "/", java_path());
        return -1;
    }
    return jvm;
}

static uint64_t* ticks_of(CompilerClock* clock, pid_t thread) {
    for (size_t i = 0; i < clock->count; i++) {
        if (clock->threads[i].thread == thread) {
            return &clock->threads[i].ticks;
        }
    }
    APPEND(clock->threads, clock->count)->thread = thread;
    return &clock->threads[clock->count - 1].ticks;
}

/* Compiler threads come and go, so each has its own count. */
int64_t server_jvm_compiled(pid_t jvm, CompilerClock* clock) {
    glob_t threads = { 0 };
    uint64_t ticks = 0;
    glob(format_text("/proc/%d/task/*/stat", jvm), GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        FILE* stat = fopen(threads.gl_pathv[i], "re");
        int thread;
        uint64_t user, system;
        if (stat != NULL && fscanf(stat, "%d (C%*1[12] CompilerThre) %*c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %" SCNu64 " %" SCNu64,
                                   &thread, &user, &system) == 3) {
            uint64_t* known = ticks_of(clock, thread);
            ticks += user + system - *known;
            *known = user + system;
        }
        if (stat != NULL) {
            fclose(stat);
        }
    }
    globfree(&threads);
    return (int64_t) ticks * 1000 / sysconf(_SC_CLK_TCK);
}
