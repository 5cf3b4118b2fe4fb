/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/neighbours.h"
#include "host/walk.h"
#include "image/manifest.h"
#include "util/error.h"

typedef struct {
    const Neighbours* neighbours;
    NeighbourVisitor visit;
    void* context;
} Visit;

static bool is_behind(int fd, const struct stat* file) {
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

static WalkStep step(const char* path, const struct stat* status, int depth, void* context, Error* error) {
    const Visit* visit = context;
    if (S_ISDIR(status->st_mode)) {
        return depth == 0 || visit->neighbours->deep ? WALK_ON : WALK_PAST;
    }
    bool counts = depth > 0 && S_ISREG(status->st_mode) && fnmatch(visit->neighbours->pattern, basename(path), 0) == 0
                  && !is_behind(STDOUT_FILENO, status) && !is_behind(STDERR_FILENO, status) && access(path, R_OK) == 0;
    if (counts && !visit->visit(path, status, visit->context, error)) {
        return WALK_FAILED;
    }
    return WALK_ON;
}

bool neighbours_visit(const Neighbours* neighbours, NeighbourVisitor visit, void* context, Error* error) {
    return walk(neighbours->path, step, &(Visit){ neighbours, visit, context }, error);
}
