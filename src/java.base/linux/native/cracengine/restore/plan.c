/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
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
