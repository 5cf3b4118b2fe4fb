/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "criu/criu.h"
#include "criu/criu_dump.h"
#include "criu/dump_obstacles.h"
#include "criu/post_dump.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "pages/codec.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/strings_list.h"

#define WRITEBACK_INTERVAL_MS 100

static bool make_command(Strings* command, const Dump* dump, Error* error) {
    const Manifest* manifest = dump->manifest;
    int ranges = criu_dump_ranges(manifest, message_is_true(dump->request, CRAC_KEY_MALLOC_WRITTEN), error);
    if (ranges < 0) {
        return false;
    }
    /* CRIU shares the lock, so that no other checkpoint starts here even if this process is killed. */
    fcntl(dump->writer->directory, F_SETFD, 0);
    *command = criu_command("dump", dump->options, manifest, dup(dump->writer->generation), ranges);
    strings_add(command, "--tree=%" PRIu64, manifest->pid);
    strings_add(command, "--skip-zero");
    strings_add(command, "--timeout=%d", dump_seconds_to_freeze((pid_t) manifest->pid));
    strings_add(command, "--ghost-limit=%" PRIu64, MIN(dump->options->carry_bytes, UINT32_MAX));
    /* An inherited /dev/null may be from another mount namespace. */
    strings_add(command, "--evasive-devices");
    strings_add(command, "--libc-rseq=%s", message_last(dump->request, CRAC_KEY_RSEQ, "0:0"));
    return true;
}

static bool adopt_parts(int socket, const ImageWriter* writer, Error* error) {
    char name[NAME_MAX + 1];
    int fd;
    for (ssize_t length; (length = receive_with_descriptor(socket, name, NAME_MAX, &fd)) > 0;) {
        name[length] = '\0';
        if (fd < 0) {
            return fail(error, "the JVM has more threads than the limit of open files allows");
        }
        if (!image_adopt_part(writer, name, fd, error)) {
            return false;
        }
    }
    return true;
}

/* For an image that is to be sealed. Returns when CRIU has handed over its last file. */
static bool start_into_memory(Criu* criu, Strings* command, const Dump* dump, Error* error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 || fcntl(ends[1], F_SETFD, 0) != 0) {
        return fail_system(error, "cannot make a channel to CRIU");
    }
    SCOPED_FD socket = ends[0];
    /* Each thread has a file. */
    raise_descriptor_limit();
    strings_add(command, "--image-sink=%d", ends[1]);
    bool has_started = criu_start(criu, command, dump->options, error);
    close(ends[1]);
    if (!has_started) {
        return false;
    }
    return adopt_parts(socket, dump->writer, error);
}

/* That slows the dump down, and only pays if the JVM stands still until these very bytes are on disk. */
static void write_back_meanwhile(const Criu* criu, const Dump* dump) {
    if (dump->options->keep_running || dump->options->codec != CODEC_NONE) {
        return;
    }
    while (criu_runs_after(criu, WRITEBACK_INTERVAL_MS)) {
        image_start_writeback(dump->writer, IGNORE_ERROR);
    }
}

static bool start(Criu* criu, Strings* command, const Dump* dump, Error* error) {
    if (dump->writer->recipients.count > 0) {
        return start_into_memory(criu, command, dump, error);
    }
    return criu_start(criu, command, dump->options, error);
}

bool criu_dump_and_leave(const Dump* dump, Step step, void* context, Error* error) {
    SCOPED(Strings) command = { 0 };
    if (!make_command(&command, dump, error)) {
        return false;
    }
    strings_add(&command, "--leave-running");
    Criu criu = { 0 };
    if (!start(&criu, &command, dump, error) || !step(context, error)) {
        if (criu.pid > 0) {
            criu_wait(&criu, dump->options, IGNORE_ERROR);
        }
        return false;
    }
    write_back_meanwhile(&criu, dump);
    if (!criu_wait(&criu, dump->options, error)) {
        name_dump_obstacle((pid_t) dump->manifest->pid, error);
        return false;
    }
    return true;
}

bool criu_dump_and_end(const Dump* dump, Step step, void* context, Error* error) {
    SCOPED(Strings) command = { 0 };
    if (!make_command(&command, dump, error)) {
        return false;
    }
    bool is_done = post_dump_run(&command, dump->options, step, context, error);
    /* CRIU writes this last, when the manifest no longer takes parts. */
    unlinkat(dump->writer->generation, "stats-dump", 0);
    return is_done;
}
