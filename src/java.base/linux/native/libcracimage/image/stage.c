/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "image/stage.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/directory_lock.h"
#include "util/error.h"
#include "util/file_systems.h"
#include "util/strings_list.h"

#define STAGE_PREFIX ".crac-build-"
/* A checkpoint locks the stage itself. */
#define LOCK_NAME "crac-stage.lock"

static int open_lock(const char* stage) {
    OWNED char* path = format_text("%s/" LOCK_NAME, stage);
    return open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

char* stage_make(const char* directory, Strings* warnings, Error* error) {
    SCOPED_FD fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    OWNED char* real = realpath(directory, NULL);
    if (fd < 0 || real == NULL) {
        fail_system(error, "cannot open the directory");
        return NULL;
    }
    if (!directory_lock(fd, LOCK_EX, NULL, error)) {
        return NULL;
    }
    stage_remove_abandoned(real, warnings);
    OWNED char* stage = format_text("%s/" STAGE_PREFIX "XXXXXX", real);
    if (mkdtemp(stage) == NULL || flock(open_lock(stage), LOCK_EX) != 0) {
        fail_system(error, "cannot write to the directory");
        return NULL;
    }
    return TAKE(stage);
}

void stage_remove(const char* stage, Strings* warnings) {
    OWNED char* undo = format_text("%s/" STAGE_UNDO_NAME, stage);
    OWNED char* journal = format_text("%s/" CRAC_UNDO_JOURNAL, undo);
    if (access(journal, F_OK) == 0) {
        const char* name = strrchr(stage, '/') + 1;
        OWNED char* kept = format_text("%.*scrac-kept-%s", (int) (name - stage), stage, name + strlen(STAGE_PREFIX));
        if (rename(undo, kept) != 0) {
            return;
        }
        strings_add(warnings, "a trial copy has changed files that were not put back. %s has them as they were.", kept);
    }
    remove_tree(stage);
}

static int is_stage(const struct dirent* entry) {
    return strncmp(entry->d_name, STAGE_PREFIX, strlen(STAGE_PREFIX)) == 0 && entry->d_type != DT_LNK;
}

void stage_remove_abandoned(const char* directory, Strings* warnings) {
    struct dirent** names = NULL;
    int count = scandir(directory, &names, is_stage, NULL);
    for (int i = 0; i < count; i++) {
        OWNED char* stage = format_text("%s/%s", directory, names[i]->d_name);
        SCOPED_FD lock = open_lock(stage);
        if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
            stage_remove(stage, warnings);
        }
        free(names[i]);
    }
    free(names);
}
