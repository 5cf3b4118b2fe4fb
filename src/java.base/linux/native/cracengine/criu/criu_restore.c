/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <string.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "criu/criu.h"
#include "criu/criu_restore.h"
#include "criu/supervisor.h"
#include "image/manifest.h"
#include "options.h"
#include "restore/plan.h"
#include "restore/provide/prefetch.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/strings_list.h"

/* CRIU insists on a directory. Nobody can put a file into this one. */
#define EMPTY_DIRECTORY "/proc/self/ns"

static void add_descriptors(Strings* command, const RestorePlan* plan) {
    for (size_t i = 0; i < plan->given_count; i++) {
        strings_add(command, "--keep-fd=%d", plan->given[i]);
    }
    for (size_t i = 0; i < plan->part_count; i++) {
        strings_add(command, "--image-fd=%s=%d", plan->parts[i].name, plan->parts[i].fd);
    }
    /* CRIU knows a file by its path without the first slash. */
    for (size_t i = 0; i < plan->file_count; i++) {
        const char* path = plan->files[i].name;
        strings_add(command, "--inherit-fd=fd[%d]:%s", plan->files[i].fd, path + strspn(path, "/"));
    }
}

bool criu_restore(RestorePlan* plan, const Options* options, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    int directory = plan->generation;
    if (directory < 0) {
        directory = plan_give(plan, CRAC_KEY_CLOSE, open(EMPTY_DIRECTORY, O_RDONLY | O_DIRECTORY), error);
    }
    if (directory < 0) {
        return false;
    }
    int ranges = plan_give(plan, CRAC_KEY_CLOSE, criu_restore_ranges(manifest, plan->maps_memory, error), error);
    message_add(plan->message, CRAC_KEY_SUPERVISED, "true");
    if (ranges < 0 || !prefetch_into_jvm(plan, error) || !plan_pass_message(plan, error)) {
        return false;
    }
    SCOPED(Strings) command = criu_command("restore", options, manifest, directory, ranges);
    add_descriptors(&command, plan);
    supervise(&command, options, (pid_t) manifest->pid, error);
    return false;
}
