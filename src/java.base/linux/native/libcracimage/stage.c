/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "directory_lock.h"
#include "problem.h"
#include "stage.h"
#include "walk.h"

#define STAGE_PREFIX ".crac-build-"
/* A checkpoint locks the stage itself. */
#define LOCK_NAME "crac-stage.lock"

static int open_lock(const char* stage) {
    char* path = format_text("%s/" LOCK_NAME, stage);
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    free(path);
    return fd;
}

static char* make_locked(const char* directory) {
    stage_remove_abandoned(directory);
    char* stage = format_text("%s/" STAGE_PREFIX "XXXXXX", directory);
    if (mkdtemp(stage) == NULL || flock(open_lock(stage), LOCK_EX) != 0) {
        system_problem("cannot write to the directory");
        return NULL;
    }
    return stage;
}

char* stage_make(const char* directory) {
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const char* real = realpath(directory, NULL);
    char* stage = NULL;
    if (fd < 0 || real == NULL) {
        system_problem("cannot open the directory");
    } else if (directory_lock(fd, LOCK_EX, NULL)) {
        stage = make_locked(real);
    }
    close(fd);
    return stage;
}

void stage_remove(const char* stage) {
    const char* undo = format_text("%s/" STAGE_UNDO_NAME, stage);
    if (access(format_text("%s/journal", undo), F_OK) == 0) {
        const char* name = strrchr(stage, '/') + 1;
        const char* kept = format_text("%.*scrac-kept-%s", (int) (name - stage), stage, name + strlen(STAGE_PREFIX));
        if (rename(undo, kept) != 0) {
            return;
        }
        fprintf(stderr, "Warning: a trial copy has changed files that were not put back. %s has them as they were.\n", kept);
    }
    remove_tree(stage);
}

static int is_stage(const struct dirent* entry) {
    return strncmp(entry->d_name, STAGE_PREFIX, strlen(STAGE_PREFIX)) == 0 && entry->d_type != DT_LNK;
}

void stage_remove_abandoned(const char* directory) {
    struct dirent** names = NULL;
    int count = scandir(directory, &names, is_stage, NULL);
    for (int i = 0; i < count; i++) {
        char* stage = format_text("%s/%s", directory, names[i]->d_name);
        int lock = open_lock(stage);
        if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
            stage_remove(stage);
        }
        close(lock);
        free(stage);
        free(names[i]);
    }
    free(names);
}
