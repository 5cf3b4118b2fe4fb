/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process/children.h"
#include "process/descendants.h"
#include "process/server_jvm.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_systems.h"

#define LIBRARY "/libjvm.so\n"

/* The path of the one that a process has mapped, or NULL. */
static char* find_library(pid_t pid) {
    OWNED char* path = format_text("/proc/%d/maps", pid);
    SCOPED(FILE)* maps = fopen(path, "re");
    OWNED char* line = NULL;
    for (size_t capacity = 0; maps != NULL && getline(&line, &capacity, maps) > 0;) {
        if (strstr(line, LIBRARY) != NULL) {
            line[strcspn(line, "\n")] = '\0';
            return copy_text(strchr(line, '/'));
        }
    }
    return NULL;
}

char* server_jvm_home(pid_t pid) {
    OWNED char* library = find_library(pid);
    if (library == NULL) {
        return NULL;
    }
    OWNED char* variant = parent_path(library);
    OWNED char* lib = parent_path(variant);
    return parent_path(lib);
}

bool server_jvm_is_ours(pid_t pid) {
    OWNED char* home = server_jvm_home(pid);
    if (home == NULL) {
        return false;
    }
    OWNED char* engine = format_text("%s/lib/cracengine", home);
    return access(engine, X_OK) == 0;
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
        SCOPED(FILE)* in = fopen(tables[i], "re");
        for (char line[256]; in != NULL && fgets(line, sizeof(line), in) != NULL;) {
            unsigned port;
            uint64_t inode;
            if (sscanf(line, "%*d: %*[0-9A-F]:%x %*s 0A %*s %*s %*s %*s %*s %" SCNu64, &port, &inode) == 2
                && has_socket(pid, inode)) {
                append_text(&ports, "%u ", port);
            }
        }
    }
    return ports;
}

char* server_jvm_describe_ports(void) {
    Pids all = descendants_list();
    char* ports = copy_text("");
    for (size_t i = 0; i < all.count; i++) {
        OWNED char* own = ports_of(all.pids[i]);
        append_text(&ports, "%s", own + 1);
    }
    free(all.pids);
    return *ports == '\0' ? ports
                          : format_text(" (the application listens on port %.*s)", (int) strlen(ports) - 1, ports);
}

pid_t server_jvm_find(int port, Error* error) {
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
        fail(error, "the command runs %d JVMs, and none of them listens on port %d", jvms, port);
        return -1;
    }
    if (!server_jvm_is_ours(jvm)) {
        fail(error, "the command runs another JDK, with %s; have it use JAVA_HOME, or %s", find_library(jvm) ?: "/",
             java_path());
        return -1;
    }
    return jvm;
}
