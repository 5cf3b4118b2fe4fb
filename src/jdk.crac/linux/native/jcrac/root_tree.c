/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "root_tree.h"

static bool copy_file(RootTree* tree, const char* path, const struct stat* status, const char* copy) {
    int to = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (to < 0) {
        return errno == EEXIST || system_problem("cannot write %s", copy);
    }
    int from = open(path, O_RDONLY | O_CLOEXEC);
    /* Servers deploy a file again when its time has changed. */
    bool ok = (from >= 0 && ftruncate(to, status->st_size) == 0 && copy_sparse(from, (Section) { 0, (uint64_t) status->st_size }, to, 0)
               && fchmod(to, status->st_mode & 0777) == 0 && futimens(to, (struct timespec[]) { status->st_atim, status->st_mtim }) == 0)
           || system_problem("cannot copy %s", path);
    close(from);
    tree->bytes += (uint64_t) status->st_size;
    return (close(to) == 0 || system_problem("cannot write %s", copy)) && ok;
}

static bool add_content(RootTree* tree, const char* directory) {
    struct dirent** entries;
    if (path_set_find(&tree->filled, directory) >= 0) {
        return true;
    }
    path_set_add(&tree->filled, directory, 0);
    int count = scandir(format_text("%s/", directory), &entries, NULL, alphasort);
    bool ok = count >= 0 || system_problem("cannot list %s", directory);
    for (int i = 0; ok && i < count; i++) {
        const char* name = entries[i]->d_name;
        ok = strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || root_tree_add(tree, format_text("%s/%s", directory, name), true);
    }
    return ok;
}

static bool is_left_out(const RootTree* tree, const char* real) {
    return strcmp(real, "/proc") == 0 || strcmp(real, "/sys") == 0 || strcmp(real, "/dev") == 0
        || path_set_find(&tree->left_out, real) >= 0;
}

bool root_tree_add(RootTree* tree, const char* path, bool deep) {
    char *real = format_text("%s", ""), *rest = format_text("%s", path);
    int links = 0;
    for (const char* name; (name = strsep(&rest, "/")) != NULL; ) {
        if (*name == '\0' || strcmp(name, ".") == 0) {
            continue;
        } else if (strcmp(name, "..") == 0) {
            *(strrchr(real, '/') ?: real) = '\0';
            continue;
        }
        char *next = format_text("%s/%s", real, name), *copy = format_text("%s%s", tree->path, next), target[PATH_MAX] = "";
        struct stat status;
        if (is_left_out(tree, next) || links > MAXSYMLINKS) {
            return true;
        } else if (lstat(next, &status) != 0) {
            return errno == ENOENT || system_problem("cannot copy %s", next);
        } else if (S_ISDIR(status.st_mode)) {
            real = next;
            if (mkdir(copy, 0700) == 0 ? chmod(copy, (status.st_mode & 01777) | 0700) != 0 : errno != EEXIST) {
                return system_problem("cannot create %s", copy);
            }
        } else if (!S_ISLNK(status.st_mode)) {
            return !S_ISREG(status.st_mode) || copy_file(tree, next, &status, copy);
        } else if (readlink(next, target, sizeof(target) - 1) < 0 || (symlink(target, copy) != 0 && errno != EEXIST)) {
            return system_problem("cannot copy the link %s", next);
        } else {
            links++;
            real = *target == '/' ? format_text("%s", "") : real;
            rest = format_text("%s/%s", target, rest ?: "");
        }
    }
    return !deep || add_content(tree, real);
}
