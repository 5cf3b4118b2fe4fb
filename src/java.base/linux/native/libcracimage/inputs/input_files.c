/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "host/fingerprint.h"
#include "image/manifest.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define HOSTS_FILE    "/etc/hosts"
#define RESOLVER_FILE "/etc/resolv.conf"
#define SPACE         " \t\r\n"

char* input_absolute_path(const char* directory, const char* path) {
    char* whole = format_text("%s/%s", *path == '/' ? "" : directory, path);
    char* out = whole;
    for (const char* name = whole; *name != '\0';) {
        name += strspn(name, "/");
        size_t length = strcspn(name, "/");
        if (length > 1 || (length == 1 && *name != '.')) {
            *out++ = '/';
            out = (char*) memmove(out, name, length) + length;
        }
        name += length;
    }
    out += out == whole;
    *whole = '/';
    *out = '\0';
    return whole;
}

char* input_path_from_here(const char* path) {
    OWNED char* here = getcwd(NULL, 0);
    return input_absolute_path(here ?: "/", path);
}

uint64_t input_file_stamp(const Inputs* inputs, const struct stat* status) {
    static char* boot;
    if (boot == NULL) {
        boot = read_line_after("/proc/sys/kernel/random/boot_id", "");
    }
    /* File systems that are built as a whole give every file one time, in whole seconds. */
    if (*boot == '\0' || status->st_ctim.tv_nsec == 0) {
        return INPUT_OUTDATED;
    }
    const uint64_t facts[] = {
        inputs_digest(inputs, boot),
        status->st_dev,
        status->st_ino,
        (uint64_t) status->st_size,
        (uint64_t) status->st_ctim.tv_sec,
        (uint64_t) status->st_ctim.tv_nsec,
    };
    return inputs_digest_bytes(inputs, facts, sizeof(facts));
}

/* These are in every container's file, with the addresses that its runtime has chosen. */
static bool is_own_name(const char* name, const char* host) {
    bool is_host = starts_with(name, host) && (name[strlen(host)] == '\0' || name[strlen(host)] == '.');
    return is_host || starts_with(name, "ip6-") || strcmp(name, "host.containers.internal") == 0
           || strcmp(name, "host.docker.internal") == 0;
}

/* The host is NULL unless the line has an address and its names. */
static void add_line(char** meaning, char* line, const char* host) {
    char* place;
    line[strcspn(line, "#;")] = '\0';
    const char* first = strtok_r(line, SPACE, &place);
    OWNED char* words = NULL;
    for (const char* word; first != NULL && (word = strtok_r(NULL, SPACE, &place)) != NULL;) {
        if (host != NULL && starts_with(word, "localhost")) {
            continue;
        }
        if (host != NULL && is_own_name(word, host)) {
            return;
        }
        append_text(&words, " %s", word);
    }
    if (words != NULL) {
        append_text(meaning, "%s%s\n", first, words);
    }
}

static uint64_t resolver_digest(const Inputs* inputs, const char* path) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof(host) - 1);
    SCOPED(FILE)* in = fopen(path, "re");
    OWNED char* meaning = copy_text("");
    OWNED char* line = NULL;
    for (size_t capacity = 0; in != NULL && getline(&line, &capacity, in) > 0;) {
        add_line(&meaning, line, strcmp(path, HOSTS_FILE) == 0 ? host : NULL);
    }
    return inputs_digest(inputs, meaning);
}

bool input_is_resolver_file(const char* path) {
    return strcmp(path, HOSTS_FILE) == 0 || strcmp(path, RESOLVER_FILE) == 0;
}

uint64_t input_file_digest(const Inputs* inputs, const char* path) {
    if (input_is_resolver_file(path)) {
        return resolver_digest(inputs, path);
    }
    FileRecord file = { 0 };
    bool is_read = fingerprint_take(&file, path, IGNORE_ERROR);
    free(file.path);
    const uint64_t facts[] = { file.size, file.fingerprint, file.checksum };
    return is_read ? inputs_digest_bytes(inputs, facts, sizeof(facts)) : INPUT_MISSING;
}

static bool is_ours(const char* name) {
    return starts_with(name, "crac-") || starts_with(name, ".crac-") || strcmp(name, CRAC_SIGNPOST_NAME) == 0;
}

/* Beside "." and "..", these are the links by which Kubernetes replaces a ConfigMap's files in one step. */
static bool is_hidden(const char* name) {
    return strcmp(name, ".") == 0 || starts_with(name, "..") || is_ours(name);
}

/* An image directory appears after the start that it holds. It is empty at first. */
static bool may_be_image_directory(const char* parent, const char* name) {
    OWNED char* path = format_text("%s/%s", parent, name);
    SCOPED(DIR)* directory = opendir(path);
    for (const struct dirent* entry; directory != NULL && (entry = readdir(directory)) != NULL;) {
        if (!is_hidden(entry->d_name)) {
            return false;
        }
    }
    return directory != NULL;
}

uint64_t input_listing_digest(const Inputs* inputs, const char* path) {
    SCOPED(DIR)* directory = opendir(path);
    if (directory == NULL) {
        return INPUT_MISSING;
    }
    /* The order is the file system's. */
    uint64_t sum = 0;
    for (const struct dirent* entry; (entry = readdir(directory)) != NULL;) {
        if (!is_hidden(entry->d_name) && (entry->d_type == DT_REG || !may_be_image_directory(path, entry->d_name))) {
            sum += inputs_digest(inputs, entry->d_name);
        }
    }
    return inputs_digest_bytes(inputs, &sum, sizeof(sum));
}
