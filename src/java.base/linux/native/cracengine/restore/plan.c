/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "platform/laziness.h"
#include "restore/plan.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"

RestorePlan plan_for(Image* image, Message* message) {
    return (RestorePlan){
        .image = image,
        .message = message,
        .floor = (int) image_manifest(image)->free_fd,
        .generation = -1,
        .laziness = LAZY_NOTHING,
        .page_server = -1,
    };
}

int plan_give(RestorePlan* plan, CracKey key, int fd, Error* error) {
    int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD, plan->floor);
    if (moved < 0 && fd >= 0 && (errno == EINVAL || errno == EMFILE)) {
        fail(error, "the hard limit on open files is too low; raise it");
        return -1;
    }
    if (moved < 0) {
        fail_system(error, "cannot open a descriptor for the JVM");
        return -1;
    }
    close(fd);
    *APPEND(plan->given, plan->given_count) = moved;
    message_add(plan->message, key, "%d", moved);
    return moved;
}

int plan_substitute_part(RestorePlan* plan, const char* name, int fd, Error* error) {
    int given = plan_give(plan, CRAC_KEY_CLOSE, fd, error);
    *APPEND(plan->parts, plan->part_count) = (Substitute){ copy_text(name), given };
    return given;
}

int plan_substitute_file(RestorePlan* plan, const char* path, int fd, Error* error) {
    int given = plan_give(plan, CRAC_KEY_CLOSE, fd, error);
    *APPEND(plan->files, plan->file_count) = (Substitute){ copy_text(path), given };
    return given;
}

static int find_substitute(const Substitute* all, size_t count, const char* name) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(all[i].name, name) == 0) {
            return all[i].fd;
        }
    }
    return -1;
}

int plan_open_part(const RestorePlan* plan, const char* name, Error* error) {
    int substitute = find_substitute(plan->parts, plan->part_count, name);
    int fd = substitute >= 0 ? dup(substitute) : openat(plan->generation, name, O_RDONLY);
    if (fd < 0) {
        fail_system(error, "cannot open %s", name);
    }
    return fd;
}

bool plan_has_substitute(const RestorePlan* plan, const char* path) {
    return find_substitute(plan->files, plan->file_count, path) >= 0;
}

int plan_open_file(const RestorePlan* plan, const char* path, int flags, Error* error) {
    int substitute = find_substitute(plan->files, plan->file_count, path);
    int fd = substitute >= 0 ? dup(substitute) : open(path, flags | O_NOCTTY);
    if (fd >= 0) {
        return fd;
    }
    if (errno == ENOENT) {
        fail(error, "it needs %s, which is missing", path);
    } else if (errno == EACCES) {
        fail(error, "it needs %s, which this user may not open", path);
    } else {
        fail_system(error, "cannot open %s", path);
    }
    return -1;
}

bool plan_pass_message(const RestorePlan* plan, Error* error) {
    /* The JVM has no use for the keys of a store. */
    Message told = { 0 };
    for (size_t i = 0; i < plan->message->fields.count; i++) {
        if (crac_field_value(plan->message->fields.items[i], CRAC_KEY_STORE_ENV) == NULL) {
            *APPEND(told.fields.items, told.fields.count) = plan->message->fields.items[i];
        }
    }
    int fd = message_to_file(&told);
    free(told.fields.items);
    if (fd < 0) {
        return fail_system(error, "cannot pass the command to the JVM");
    }
    return move_descriptor(fd, (int) image_manifest(plan->image)->channel, error);
}

bool move_descriptor(int from, int to, Error* error) {
    if (from < 0) {
        return false;
    }
    SCOPED_FD old = from != to ? from : -1;
    int status = from == to ? fcntl(to, F_SETFD, 0) : dup2(old, to);
    if (status < 0) {
        return fail_system(error, "cannot open descriptor %d", to);
    }
    return true;
}
