/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "checkpoint/checkpoint.h"
#include "checkpoint/description.h"
#include "checkpoint/ending.h"
#include "checkpoint/held_mutexes.h"
#include "checkpoint/recipients.h"
#include "checkpoint/variables.h"
#include "crac_cpu_features.h"
#include "crac_protocol.h"
#include "criu/compile.h"
#include "criu/criu_dump.h"
#include "criu/dump_obstacles.h"
#include "criu/dumped_memory.h"
#include "host/host_libc.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "inventory/carry.h"
#include "inventory/inventory.h"
#include "inventory/recorded_inputs.h"
#include "options.h"
#include "pages/codec.h"
#include "restore/check/known_memory.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/strings_list.h"

/* How long jcmd gets to read its answer and exit. */
#define CLIENT_PATIENCE_MS 2000

/* What jcrac asks for wins over the JVM's flags. */
static bool choose_options(Options* options, const Message* request, bool is_clone, Error* error) {
    options->codec = message_is_true(request, CRAC_KEY_COMPRESSION) ? CODEC_LZ4 : CODEC_NONE;
    if (!options_parse(options, message_last(request, CRAC_KEY_OPTIONS, ""), error)) {
        return false;
    }
    if (is_clone && !options_parse(options, "keep_running,compression=none,verify=false", error)) {
        return false;
    }
    options->keep_running |= message_is_true(request, CRAC_KEY_KEEP_RUNNING);
    if (options->cache == NULL && *message_last(request, CRAC_KEY_ROOT, "") != '\0') {
        options->cache = message_last(request, CRAC_KEY_ROOT, NULL);
    }
    if (!message_is_true(request, CRAC_KEY_HIBERNATE)) {
        return true;
    }
    return options_parse(options, "keep_running=false", error);
}

static bool tell(int channel, CracOutcome outcome, const char* text) {
    Message message = { 0 };
    message_add(&message, CRAC_KEY_OUTCOME, "%s", crac_outcome_name(outcome));
    message_add(&message, CRAC_KEY_TEXT, "%s", text);
    return message_write(&message, channel);
}

/* Native code runs on at a safepoint, and signals arrive, so the JVM has the last word. */
static bool jvm_approves(int channel, Error* error) {
    Message answer = { 0 };
    if (!tell(channel, CRAC_OUTCOME_DUMPED, "") || !message_read(&answer, channel)
        || !message_is_true(&answer, CRAC_KEY_PUBLISH)) {
        return fail(error, "%s", message_last(&answer, CRAC_KEY_OBJECTION, "the JVM has gone"));
    }
    return true;
}

typedef struct {
    Manifest manifest;
    ImageWriter writer;
    Options options;
    Inventory inventory;
    DumpedMemory memory;
    bool is_clone; /* the image is used once, by the user who waits for it */
} Checkpoint;

static bool erase_name_caches(const Manifest* manifest, const DumpedMemory* memory, Error* error) {
    for (const Range* span = manifest->spans; span < manifest->spans + manifest->span_count; span++) {
        if (strcmp(span->kind, "names") == 0
            && !dumped_memory_erase(memory, (Section){ span->start, span->end - span->start }, error)) {
            return false;
        }
    }
    return true;
}

static bool holds_no_mutex(const Checkpoint* job, Error* error) {
    const char* holder = find_mutex_holder(&job->manifest, &job->memory, job->inventory.request);
    if (holder != NULL) {
        return fail_as(error, ERROR_BUSY, "%s holds a native mutex that it could not unlock in a copy", holder);
    }
    return true;
}

static bool publish(Checkpoint* job, Error* error) {
    if (!variables_erase(&job->manifest, &job->memory, job->writer.generation, job->inventory.request, error)) {
        return false;
    }
    if (!erase_name_caches(&job->manifest, &job->memory, error)) {
        return false;
    }
    dumped_memory_close(&job->memory);
    job->writer.cache = job->options.cache;
    if (!image_pack(&job->writer, job->options.codec, error)) {
        return false;
    }
    return image_publish(&job->writer, &job->manifest, error);
}

static bool compile(const Checkpoint* job, Error* error) {
    HostLibc libc;
    return host_libc_ask(&libc, error) && compile_dump(&job->writer, &job->manifest, &job->memory, &libc, error);
}

/* CRIU holds the JVM, which cannot object. */
static bool publish_unasked(void* context, Error* error) {
    Checkpoint* job = context;
    if (!ending_is_absent(error)) {
        return false;
    }
    if (!inventory_add_checksums(&job->inventory, error)) {
        return false;
    }
    if (!dumped_memory_open(&job->memory, &job->manifest, job->writer.generation, error)) {
        return false;
    }
    return publish(job, error);
}

/* The JVM's descriptors must close when it closes them. */
static void let_jvm_go_on(const Message* request, int channel) {
    const char* claim;
    for (size_t i = 0; (claim = message_next(request, CRAC_KEY_DESCRIPTOR, &i)) != NULL;) {
        if (strcmp(crac_text_after(claim, CRAC_NUMBERED_FORMAT), crac_fate_name(CRAC_FATE_KEEP)) != 0) {
            close(atoi(claim));
        }
    }
    tell(channel, CRAC_OUTCOME_SAVING, "The JVM goes on while its image is published");
}

static bool add_checksums(void* context, Error* error) {
    Checkpoint* job = context;
    if (job->is_clone) {
        return true;
    }
    return inventory_add_checksums(&job->inventory, error);
}

static bool dump_and_publish(Checkpoint* job, const Message* request, int channel, Error* error) {
    /* The wait for the directory's lock may have been long, and a pid can be used again. */
    if ((uint64_t) getppid() != job->manifest.pid) {
        return fail(error, "the JVM has gone");
    }
    if (!carry_write(&job->inventory, &job->writer, error)
        || !recorded_inputs_write(&job->inventory, &job->writer, error)) {
        return false;
    }
    Dump dump = { &job->manifest, &job->options, &job->writer, request };
    /* A JVM that exits by itself would close its connections and leave its children, so CRIU ends those. */
    if (job->options.keep_pids && !job->options.keep_running) {
        return criu_dump_and_end(&dump, publish_unasked, job, error);
    }
    if (!criu_dump_and_leave(&dump, add_checksums, job, error)) {
        return false;
    }
    if (!dumped_memory_open(&job->memory, &job->manifest, job->writer.generation, error)) {
        return false;
    }
    if (!holds_no_mutex(job, error) || !dump_has_no_tied_timer(&job->manifest, error)) {
        return false;
    }
    if (!job->options.keep_pids && !compile(job, error)) {
        return false;
    }
    if (!jvm_approves(channel, error)) {
        return false;
    }
    if (job->options.keep_running) {
        let_jvm_go_on(request, channel);
    }
    return publish(job, error);
}

static void answer_client(int client, const char* text) {
    struct ucred peer = { 0 };
    socklen_t length = sizeof(peer);
    /* When PID 1 ends, the kernel kills all that is in its namespace, and jcmd would report that. */
    bool at_risk = getppid() == 1 && getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.pid > 0;
    struct pollfd exited = { .fd = at_risk ? (int) syscall(SYS_pidfd_open, peer.pid, 0) : -1, .events = POLLIN };
    if (client >= 0 && dprintf(client, "0\n%s", text) > 0 && shutdown(client, SHUT_WR) == 0 && at_risk) {
        poll(&exited, 1, CLIENT_PATIENCE_MS);
    }
}

/* A copy's image holds all that the copy has learned, secrets too. */
static bool may_write_to(const char* directory, const Message* request, Error* error) {
    bool is_taken = access(format_text("%s/" MANIFEST_NAME, directory), F_OK) == 0
                    || access(format_text("%s/" CRAC_SERVE_LOCK, directory), F_OK) == 0;
    if (is_taken && !message_is_true(request, CRAC_KEY_MAY_REPLACE)) {
        return fail(error,
                    "this copy would replace the image there, and its restore command did not name that directory; "
                    "restore it with -XX:CRaCCheckpointTo=DIRECTORY");
    }
    return true;
}

static int64_t millis_since(int64_t nanos) {
    return (now_nanos(CLOCK_REALTIME) - nanos) / NANOS_PER_MILLI;
}

static bool write_image(Checkpoint* job, const char* directory, const Message* request, int channel, Error* error) {
    if (!choose_options(&job->options, request, job->is_clone, error)
        || !recipients_choose(&job->options, &job->writer, error)) {
        return false;
    }
    if (!describe_jvm(&job->manifest, request, &job->options, error) || !inventory_take(&job->inventory, error)) {
        return false;
    }
    if (!may_write_to(directory, request, error) || !dump_has_no_tied_timer(&job->manifest, error)) {
        return false;
    }
    if (!image_begin(&job->writer, directory, ending_is_absent, error)) {
        return false;
    }
    strings_warn(&job->writer.warnings);
    if (!dump_and_publish(job, request, channel, error)) {
        image_abandon(&job->writer);
        return false;
    }
    return true;
}

int checkpoint(int channel) {
    /* The JVM or jcmd may be killed at any time, and a size limit is an error like a full disk. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    fcntl(channel, F_SETFD, FD_CLOEXEC);

    Message request = { 0 };
    if (!message_read(&request, channel)) {
        return 1;
    }
    const char* directory = message_last(&request, CRAC_KEY_DIRECTORY, "");

    Checkpoint job = { .options = options_default() };
    job.is_clone = *message_last(&request, CRAC_KEY_CLONE, "") != '\0';
    job.writer.is_transient = job.is_clone;
    job.inventory = (Inventory){ .manifest = &job.manifest, .request = &request, .options = &job.options };
    ending_watch((pid_t) message_number(&request, CRAC_KEY_PID),
                 (uint64_t) message_number(&request, CRAC_KEY_SIGNAL_FLAG));
    SCOPED(Error) error = { 0 };
    if (!write_image(&job, directory, &request, channel, &error)) {
        if (error.kind == ERROR_BUSY) {
            tell(channel, CRAC_OUTCOME_BUSY, error_text(&error));
        } else {
            tell(channel, CRAC_OUTCOME_FAILED,
                 format_text("Cannot write an image to %s: %s", directory, error_text(&error)));
        }
        return 1;
    }
    char* summary =
        format_text("Checkpoint written to %s: %.1f MiB in %" PRId64 " ms", directory,
                    (double) job.writer.allocated / (1 << 20), millis_since(message_number(&request, CRAC_KEY_BEGAN)));
    known_memory_remember(directory, job.writer.generation, &job.manifest, &job.options);
    close(job.writer.directory);
    if (!job.options.keep_running) {
        char* answer = copy_text(message_last(&request, CRAC_KEY_NOTES, ""));
        /* jcrac build has a summary of its own, for the image's final place. */
        if (!message_is_true(&request, CRAC_KEY_BUILDING)) {
            append_text(&answer, "%s\n", summary);
        }
        answer_client((int) message_number(&request, CRAC_KEY_CLIENT), answer);
    }
    tell(channel, job.options.keep_running ? CRAC_OUTCOME_DONE : CRAC_OUTCOME_EXIT, summary);
    return 0;
}
