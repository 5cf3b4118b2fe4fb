/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "restore/callers_descriptors.h"
#include "restore/plan.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"

void callers_descriptors_note(Message* command) {
    SCOPED(DIR)* all = opendir("/proc/self/fd");
    for (const struct dirent* entry; all != NULL && (entry = readdir(all)) != NULL;) {
        int fd = atoi(entry->d_name);
        struct stat status;
        if (fd > STDERR_FILENO && fd != dirfd(all) && fstat(fd, &status) == 0) {
            message_add(command, CRAC_KEY_CALLERS, CRAC_NUMBERED_FORMAT "%" PRIu64, fd, (uint64_t) status.st_ino);
        }
    }
}

/* Returns the next that is still the caller's, or -1. */
static int next_descriptor(const Message* command, size_t* position) {
    for (const char* field; (field = message_next(command, CRAC_KEY_CALLERS, position)) != NULL;) {
        struct stat status;
        if (fstat(atoi(field), &status) == 0
            && status.st_ino == strtoull(crac_text_after(field, CRAC_NUMBERED_FORMAT), NULL, 10)) {
            return atoi(field);
        }
    }
    return -1;
}

bool callers_descriptors_keep(RestorePlan* plan, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    int fd;
    for (size_t i = 0; manifest->tool != NULL && (fd = next_descriptor(plan->message, &i)) >= 0;) {
        if ((uint64_t) fd >= manifest->first_fd && (uint64_t) fd < manifest->free_fd) {
            return fail(error, "the command has descriptor %d open, and the image needs that number", fd);
        }
        *APPEND(plan->given, plan->given_count) = fd;
    }
    return true;
}

void callers_descriptors_close_others(const Message* command, int lowest) {
    /* They are in order. */
    int kept;
    for (size_t i = 0; (kept = next_descriptor(command, &i)) >= 0;) {
        for (; lowest < kept; lowest++) {
            close(lowest);
        }
        lowest = MAX(lowest, kept + 1);
    }
    close_from(lowest);
}
