/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "crac_writers.h"
#include "cracimage.h"
#include "host/host_check.h"
#include "image/stage.h"
#include "pages/checksum.h"
#include "train/undo.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"
#include "util/message.h"
#include "util/path_set.h"
#include "util/strings_list.h"

typedef struct {
    char* path;
    char* kept;         /* NULL if nothing was there */
    struct stat status; /* of that */
} Entry;

static char* directory_of(const char* stage) {
    return format_text("%s/" STAGE_UNDO_NAME, stage);
}

char* undo_make_stage(const char* directory, Error* error) {
    Strings warnings = { 0 };
    char* stage = stage_make(directory, &warnings, error);
    strings_warn(&warnings);
    return stage;
}

bool undo_check_image(const Image* image, Error* error) {
    if (!host_verify(image, false, NULL, error)) {
        return error_wrap(error, "the application has changed what its own image needs: %s", error_text(error));
    }
    return true;
}

bool undo_begin(const char* stage, Message* message, Error* error) {
    if (mkdir(directory_of(stage), 0700) != 0 && errno != EEXIST) {
        return fail_system(error, "cannot write to the directory");
    }
    message_add(message, CRAC_KEY_UNDO, "%s", directory_of(stage));
    return true;
}

static size_t read_journal(const char* directory, Entry** entries) {
    size_t count = 0;
    SCOPED(FILE)* journal = fopen(format_text("%s/" CRAC_UNDO_JOURNAL, directory), "re");
    SCOPED(PathSet) seen = { 0 };
    for (char* line = NULL; journal != NULL && getdelim(&line, &(size_t){ 0 }, '\0', journal) > 0; line = NULL) {
        char* path = strchr(line, '/');
        if (path == NULL || path_set_find(&seen, path) >= 0) {
            continue;
        }
        path_set_add(&seen, path, 0);
        char* kept = format_text("%s/%.*s", directory, (int) (path - line), line);
        Entry* entry = APPEND(*entries, count);
        entry->path = path;
        entry->kept = lstat(kept, &entry->status) == 0 ? kept : NULL;
    }
    return count;
}

static bool is_as_it_was(const Entry* entry, const struct stat* now) {
    uint64_t size, before, after;
    return now->st_size == entry->status.st_size && checksum_path(entry->kept, &size, &before)
           && checksum_path(entry->path, &size, &after) && before == after;
}

/* In place, so that its owner and its other names stay. */
static bool write_back(const Entry* entry) {
    SCOPED_FD from = open(entry->kept, O_RDONLY | O_CLOEXEC);
    SCOPED_FD to = open(entry->path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (from < 0 || to < 0 || ftruncate(to, entry->status.st_size) != 0) {
        return false;
    }
    if (!copy_sparse(from, (Section){ 0, (uint64_t) entry->status.st_size }, to, 0)) {
        return false;
    }
    return close(take_descriptor(&to)) == 0;
}

static bool put_back(const Entry* entry) {
    struct stat now;
    mode_t kind = entry->status.st_mode & S_IFMT;
    bool exists = lstat(entry->path, &now) == 0;
    if (exists && (kind == S_IFLNK || (now.st_mode & S_IFMT) != kind)) {
        exists = remove(entry->path) != 0;
    }
    if (kind == S_IFDIR) {
        return exists || (mkdir(entry->path, 0700) == 0 && chmod(entry->path, entry->status.st_mode & 07777) == 0);
    }
    if (kind == S_IFLNK) {
        char target[PATH_MAX] = "";
        return readlink(entry->kept, target, sizeof(target) - 1) > 0 && symlink(target, entry->path) == 0;
    }
    if (!(exists && is_as_it_was(entry, &now)) && !write_back(entry)) {
        return false;
    }
    /* Only its owner may do these. Servers deploy a file again when its time has changed. */
    chmod(entry->path, entry->status.st_mode & 07777);
    utimensat(AT_FDCWD, entry->path, (struct timespec[]){ entry->status.st_atim, entry->status.st_mtim }, 0);
    return true;
}

/* The trial copy has ended, so the change may as well be that process's. */
static bool is_taken(const Entry* entry) {
    struct stat now;
    return lstat(entry->path, &now) == 0 && S_ISREG(now.st_mode) && crac_has_writer(entry->path)
           && !(entry->kept != NULL && is_as_it_was(entry, &now));
}

/* A directory comes before its content. */
static int by_path(const void* first, const void* second) {
    return strcmp(((const Entry*) first)->path, ((const Entry*) second)->path);
}

bool undo_end(const char* stage, Error* error) {
    Entry* entries = NULL;
    size_t count = read_journal(directory_of(stage), &entries);
    if (count > 0) {
        qsort(entries, count, sizeof(Entry), by_path);
    }
    for (const Entry* entry = entries; entry < entries + count; entry++) {
        if (is_taken(entry)) {
            return fail(error,
                        "a trial copy may have changed %s, which another process writes to; "
                        "do not share the files of a service that runs",
                        entry->path);
        }
    }
    for (size_t i = count; i > 0; i--) {
        if (entries[i - 1].kept == NULL) {
            remove(entries[i - 1].path);
        }
    }
    bool ok = true;
    for (const Entry* entry = entries; entry < entries + count; entry++) {
        if (entry->kept != NULL && !put_back(entry)) {
            ok = fail_system(error, "cannot put %s back, which a trial copy has changed", entry->path);
        }
    }
    if (ok) {
        remove_tree(directory_of(stage));
    }
    return ok;
}

void undo_leave(const char* stage) {
    /* Whoever has failed at it before has said why. */
    undo_end(stage, IGNORE_ERROR);
    Strings warnings = { 0 };
    stage_remove(stage, &warnings);
    strings_warn(&warnings);
}
