/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "image/cache_notes.h"
#include "pages/checksum.h"
#include "util/allocation.h"
#include "util/cleanup.h"

#define NOTE_PREFIX ".note-"

typedef struct {
    char text[sizeof(NOTE_PREFIX) + 16];
} Name;

static Name numbered(uint64_t number) {
    Name name;
    snprintf(name.text, sizeof(name.text), NOTE_PREFIX "%016" PRIx64, number);
    return name;
}

static Name name_of(const char* subject) {
    return numbered(checksum_bytes(subject, strlen(subject)));
}

char* note_read(int cache, const char* subject) {
    char text[PATH_MAX];
    ssize_t length = readlinkat(cache, name_of(subject).text, text, sizeof(text));
    return format_text("%.*s", length > 0 ? (int) length : 0, text);
}

bool note_write(int cache, const char* subject, const char* text) {
    uint64_t number;
    if (getrandom(&number, sizeof(number), 0) != sizeof(number)) {
        return false;
    }
    Name draft = numbered(number);
    return symlinkat(text, cache, draft.text) == 0 && renameat(cache, draft.text, cache, name_of(subject).text) == 0;
}

void note_remove(int cache, const char* subject) {
    unlinkat(cache, name_of(subject).text, 0);
}

void note_touch(int cache, const char* subject) {
    utimensat(cache, name_of(subject).text, NULL, AT_SYMLINK_NOFOLLOW);
}

bool note_time(int cache, const char* subject, struct timespec* time) {
    struct stat status;
    if (fstatat(cache, name_of(subject).text, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    *time = status.st_mtim;
    return true;
}

static int is_note(const struct dirent* entry) {
    return strncmp(entry->d_name, NOTE_PREFIX, strlen(NOTE_PREFIX)) == 0;
}

void notes_remove_older(int cache, time_t limit) {
    struct dirent** names = NULL;
    int count = scandirat(cache, ".", &names, is_note, NULL);
    for (int i = 0; i < count; i++) {
        struct stat status;
        if (fstatat(cache, names[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_mtime < limit) {
            unlinkat(cache, names[i]->d_name, 0);
        }
        free(names[i]);
    }
    free(names);
}

static char* describe(const struct stat* file, uint64_t checksum, FileState state) {
    uint64_t facts[] = {
        file->st_dev,
        file->st_ino,
        (uint64_t) file->st_size,
        (uint64_t) file->st_ctim.tv_sec,
        (uint64_t) file->st_ctim.tv_nsec,
        (uint64_t) file->st_mtim.tv_sec,
        (uint64_t) file->st_mtim.tv_nsec,
        checksum,
    };
    return format_text("%s %016" PRIx64, state == FILE_WHOLE ? "whole" : "damaged",
                       checksum_bytes(facts, sizeof(facts)));
}

FileState note_recall_file(int cache, const char* subject, const struct stat* file, uint64_t checksum) {
    OWNED char* text = note_read(cache, subject);
    FileState known = FILE_UNSEEN;
    for (FileState state = FILE_WHOLE; state <= FILE_DAMAGED; state++) {
        OWNED char* expected = describe(file, checksum, state);
        if (strcmp(text, expected) == 0) {
            known = state;
        }
    }
    return known;
}

bool note_remember_file(int cache, const char* subject, const struct stat* file, uint64_t checksum, FileState state) {
    OWNED char* text = describe(file, checksum, state);
    return note_write(cache, subject, text);
}
