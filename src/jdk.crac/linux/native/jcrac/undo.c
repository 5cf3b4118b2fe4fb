/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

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
#include "undo.h"

typedef struct {
    char* path;
    char* kept;             /* NULL if nothing was there */
    struct stat status;     /* of that */
} Entry;

static char* directory_of(const char* stage) {
    return format_text("%s/" STAGE_UNDO_NAME, stage);
}

bool undo_begin(const char* stage) {
    if (mkdir(directory_of(stage), 0700) != 0) {
        return system_problem("cannot write to the directory");
    }
    setenv(CRAC_UNDO_VARIABLE, directory_of(stage), true);
    return true;
}

static size_t read_journal(const char* directory, Entry** entries) {
    size_t count = 0;
    FILE* journal = fopen(format_text("%s/journal", directory), "re");
    for (char* path = NULL; journal != NULL && getdelim(&path, &(size_t) { 0 }, '\0', journal) > 0; path = NULL) {
        char* kept = format_text("%s/%zu", directory, count);
        Entry* entry = APPEND(*entries, count);
        entry->path = path;
        entry->kept = lstat(kept, &entry->status) == 0 ? kept : NULL;
    }
    if (journal != NULL) {
        fclose(journal);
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
    int from = open(entry->kept, O_RDONLY | O_CLOEXEC);
    int to = open(entry->path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    bool ok = from >= 0 && to >= 0 && ftruncate(to, entry->status.st_size) == 0
           && copy_sparse(from, (Section) { 0, (uint64_t) entry->status.st_size }, to, 0);
    close(from);
    return (to < 0 || close(to) == 0) && ok;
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
    } else if (kind == S_IFLNK) {
        char target[PATH_MAX] = "";
        return readlink(entry->kept, target, sizeof(target) - 1) > 0 && symlink(target, entry->path) == 0;
    } else if (!(exists && is_as_it_was(entry, &now)) && !write_back(entry)) {
        return false;
    }
    /* Only its owner may do these. Servers deploy a file again when its time has changed. */
    chmod(entry->path, entry->status.st_mode & 07777);
    utimensat(AT_FDCWD, entry->path, (struct timespec[]) { entry->status.st_atim, entry->status.st_mtim }, 0);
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

bool undo_end(const char* stage) {
    unsetenv(CRAC_UNDO_VARIABLE);
    Entry* entries = NULL;
    size_t count = read_journal(directory_of(stage), &entries);
    if (count > 0) {
        qsort(entries, count, sizeof(Entry), by_path);
    }
    for (const Entry* entry = entries; entry < entries + count; entry++) {
        if (is_taken(entry)) {
            return problem("a trial copy may have changed %s, which another process writes to; "
                           "do not share the files of a service that runs", entry->path);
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
            ok = system_problem("cannot put %s back, which a trial copy has changed", entry->path);
        }
    }
    if (ok) {
        remove_tree(directory_of(stage));
    }
    return ok;
}

void undo_leave(const char* stage) {
    /* Whoever has failed at it before has said why. */
    undo_end(stage);
    stage_remove(stage);
}
