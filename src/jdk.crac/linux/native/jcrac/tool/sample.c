/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "host/walk.h"
#include "pages/checksum.h"
#include "tool/sample.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"
#include "util/strings_list.h"

#define MOST_FILES 20000
#define MOST_MIB   256
#define MOST_BYTES ((uint64_t) MOST_MIB << 20)
/* For the writer of a pipe. One that stays silent for longer has no sample to give. */
#define INPUT_PATIENCE_MS 100

typedef struct {
    const char *from, *to, *left_out, *folder;
    uint64_t files, bytes;
} Copying;

bool sample_prepare(Sample* sample, Error* error) {
    *sample = (Sample){ .directory = getcwd(NULL, 0), .input = -1 };
    OWNED char* folder = format_text("%s/jcrac-proof-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (sample->directory == NULL) {
        return fail_system(error, "cannot find the working directory");
    }
    if (mkdtemp(folder) == NULL || (sample->folder = realpath(folder, NULL)) == NULL) {
        return fail_system(error, "cannot create %s", folder);
    }
    sample->saved = format_text("%s/.saved", sample->folder);
    /* Some tools name a project after its directory. */
    sample->copy = format_text("%s/%s", sample->folder,
                               *basename(sample->directory) != '\0' ? basename(sample->directory) : "root");
    return true;
}

static bool is_left_out(const char* path, const struct stat* status, int depth, const char* left_out) {
    if (depth == 0 || !S_ISDIR(status->st_mode)) {
        return false;
    }
    OWNED char* manifest = format_text("%s/" CRAC_MANIFEST_NAME, path);
    return access(manifest, F_OK) == 0 || (left_out != NULL && is_same_file(path, left_out));
}

static WalkStep measure(const char* path, const struct stat* status, int depth, void* context, Error* error) {
    Copying* copying = context;
    if (is_left_out(path, status, depth, copying->left_out)) {
        return WALK_PAST;
    }
    copying->bytes += (uint64_t) status->st_size;
    if (++copying->files > MOST_FILES || copying->bytes > MOST_BYTES) {
        fail(error,
             "the tool is proved in a copy of the working directory, and %s has more than %d files or %d MiB; "
             "start in a directory with a small sample",
             copying->from, MOST_FILES, MOST_MIB);
        return WALK_FAILED;
    }
    return WALK_ON;
}

static bool copy_file(const char* from, const char* to, const struct stat* status) {
    SCOPED_FD in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0) {
        /* The tool cannot read it either. */
        return errno == EACCES || errno == ENOENT;
    }
    SCOPED_FD out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return out >= 0 && ftruncate(out, status->st_size) == 0
           && copy_sparse(in, (Section){ 0, (uint64_t) status->st_size }, out, 0)
           && fchmod(out, status->st_mode & ACCESSPERMS) == 0
           && futimens(out, (struct timespec[]){ status->st_atim, status->st_mtim }) == 0;
}

static bool copy_link(const char* from, const char* to, const Copying* copying) {
    char target[PATH_MAX] = "";
    if (readlink(from, target, sizeof(target) - 1) < 0) {
        return false;
    }
    OWNED char* moved = sample_move_paths(target, copying->from, copying->to);
    return symlink(moved, to) == 0;
}

static WalkStep copy_entry(const char* path, const struct stat* status, int depth, void* context, Error* error) {
    const Copying* copying = context;
    if (is_left_out(path, status, depth, copying->left_out) || strcmp(path, copying->folder) == 0) {
        return WALK_PAST;
    }
    OWNED char* to = format_text("%s/%s", copying->to, path + strlen(copying->from));
    bool is_copied;
    if (S_ISDIR(status->st_mode)) {
        is_copied = mkdir(to, (status->st_mode & ACCESSPERMS) | S_IRWXU) == 0;
    } else {
        is_copied = S_ISLNK(status->st_mode) ? copy_link(path, to, copying) : copy_file(path, to, status);
    }
    if (!is_copied) {
        fail_system(error, "cannot copy %s to %s", path, copying->to);
    }
    return is_copied ? WALK_ON : WALK_FAILED;
}

static bool keep_input(Sample* sample, Error* error) {
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode))
        || poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, INPUT_PATIENCE_MS) != 1) {
        return true;
    }
    sample->input = memfd_create("input", MFD_CLOEXEC);
    char bytes[PIPE_BUF];
    uint64_t size = 0;
    for (ssize_t count; (count = read(STDIN_FILENO, bytes, sizeof(bytes))) != 0; size += (uint64_t) count) {
        if (count < 0 || !write_at(sample->input, bytes, (size_t) count, size)) {
            return fail_system(error, "cannot keep the standard input for the proof");
        }
        if (size > MOST_BYTES) {
            return fail(error, "the standard input has more than %d MiB; give the tool a small sample", MOST_MIB);
        }
    }
    return dup2(sample->input, STDIN_FILENO) >= 0 || fail_system(error, "cannot pass the standard input on");
}

bool sample_save(Sample* sample, const char* left_out, Error* error) {
    Copying copying = { sample->directory, sample->saved, left_out, sample->folder, 0, 0 };
    return walk(sample->directory, measure, &copying, error) && walk(sample->directory, copy_entry, &copying, error)
           && keep_input(sample, error);
}

bool sample_renew_copy(const Sample* sample, Error* error) {
    remove_tree(sample->copy);
    return walk(sample->saved, copy_entry, &(Copying){ sample->saved, sample->copy, NULL, sample->folder, 0, 0 },
                error);
}

typedef struct {
    Strings lines;
    const char *directory, *left_out;
    const struct timespec* since;
} Description;

static WalkStep describe_entry(const char* path, const struct stat* status, int depth, void* context, Error* error) {
    Description* description = context;
    if (is_left_out(path, status, depth, description->left_out)) {
        return WALK_PAST;
    }
    uint64_t size, sum = 0;
    char target[PATH_MAX] = "";
    if (S_ISREG(status->st_mode)) {
        checksum_path(path, &size, &sum);
    } else if (S_ISLNK(status->st_mode) && readlink(path, target, sizeof(target) - 1) > 0) {
        sum = checksum_bytes(target, strlen(target));
    }
    const struct timespec *since = description->since, *changed = &status->st_ctim;
    bool is_written =
        since != NULL && S_ISREG(status->st_mode)
        && (changed->tv_sec != since->tv_sec ? changed->tv_sec > since->tv_sec : changed->tv_nsec >= since->tv_nsec);
    strings_add(&description->lines, ".%s (mode %o, checksum %" PRIx64 "%s)", path + strlen(description->directory),
                status->st_mode & ACCESSPERMS, sum, is_written ? ", written" : "");
    return WALK_ON;
}

Strings sample_describe(const char* directory, const char* left_out, const struct timespec* since) {
    Description description = { .directory = directory, .left_out = left_out, .since = since };
    walk(directory, describe_entry, &description, IGNORE_ERROR);
    strings_sort(&description.lines);
    return description.lines;
}

char* sample_move_paths(const char* word, const char* from, const char* to) {
    char* moved = copy_text("");
    size_t length = strlen(from);
    for (const char* at = word; *at != '\0';) {
        bool may_begin = at == word || strchr("=:,@", at[-1]) != NULL;
        if (may_begin && strncmp(at, from, length) == 0 && strchr("/:,", at[length]) != NULL) {
            append_text(&moved, "%s", to);
            at += length;
        } else {
            append_text(&moved, "%c", *at++);
        }
    }
    return moved;
}

void sample_remove(const Sample* sample) {
    if (sample->folder != NULL) {
        remove_tree(sample->folder);
    }
}
