/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "image/keys.h"
#include "restore/helper/helper.h"
#include "restore/helper/hidden_child.h"
#include "restore/helper/jobs.h"
#include "restore/open/store_files.h"
#include "restore/plan.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"

/* Like fork. In the child, the socket is its own end, and nothing else is open but the image. */
static pid_t start(Helper* helper, const Image* image) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return -1;
    }
    pid_t pid = fork_hidden();
    if (pid == 0) {
        int kept[] = { ends[1], image != NULL ? image_generation(image) : -1 };
        keep_only_descriptors(kept, COUNT(kept));
        helper->socket = ends[1];
        return 0;
    }
    descriptor_cleanup(&ends[1]);
    if (pid < 0) {
        descriptor_cleanup(&ends[0]);
        return -1;
    }
    helper->pid = pid;
    helper->socket = ends[0];
    message_add(helper->message, CRAC_KEY_HELPER, "%d", pid);
    return pid;
}

bool helper_download(Helper* helper, const char* url, const ImageKeys* keys, StoreFiles* files, Error* error) {
    pid_t pid = start(helper, NULL);
    if (pid == 0) {
        jobs_run_for_store(helper->socket, url, keys, helper->options);
    }
    if (pid < 0) {
        return fail_system(error, "cannot start a process");
    }
    return store_files_receive(files, helper->socket, error);
}

static bool send_order(Helper* helper, const RestorePlan* plan, Order order, int fd) {
    if (helper->socket < 0) {
        pid_t pid = start(helper, plan->image);
        if (pid == 0) {
            jobs_run(helper->socket, plan->image, helper->options);
        }
        if (pid < 0) {
            return false;
        }
        helper->socket = raise_descriptor(helper->socket, plan->floor);
    }
    if (fd >= 0) {
        return send_with_descriptor(helper->socket, &order, sizeof(order), fd);
    }
    return send(helper->socket, &order, sizeof(order), MSG_NOSIGNAL) == sizeof(order);
}

bool helper_order(Helper* helper, const RestorePlan* plan, HelperJob job) {
    if (!send_order(helper, plan, (Order){ .job = job, .laziness = plan->laziness }, -1)) {
        return false;
    }
    helper->owes_verdict |= job == JOB_CHECK_MEMORY;
    return true;
}

bool helper_serve_pages(Helper* helper, RestorePlan* plan, int memory_file, Error* error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail_system(error, "cannot start the page server");
    }
    SCOPED_FD other_end = ends[1];
    Order order = { .job = JOB_SERVE_PAGES, .laziness = plan->laziness };
    if (!send_order(helper, plan, order, memory_file) || !send_with_descriptor(helper->socket, "", 1, other_end)) {
        return fail_system(error, "cannot start the page server");
    }
    helper->owes_verdict = true;
    plan->page_server = plan_give(plan, CRAC_KEY_FAULTS, ends[0], error);
    return plan->page_server >= 0;
}

bool helper_finish(Helper* helper, RestorePlan* plan, Error* error) {
    if (helper->socket < 0) {
        return true;
    }
    send_order(helper, plan, (Order){ .job = JOB_NO_MORE }, -1);
    if (!helper->owes_verdict) {
        close(helper->socket);
        return true;
    }
    return plan_give(plan, CRAC_KEY_SERVER_STATUS, helper->socket, error) >= 0;
}

void helper_end_all(const Message* message) {
    const char* helper;
    for (size_t i = 0; (helper = message_next(message, CRAC_KEY_HELPER, &i)) != NULL;) {
        /* Only a child that is not yet reaped still has its pid. */
        if (waitpid(atoi(helper), NULL, WNOHANG) == 0) {
            kill(atoi(helper), CRAC_END_SIGNAL);
            waitpid(atoi(helper), NULL, 0);
        }
    }
}
