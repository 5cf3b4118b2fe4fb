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

#include "carry.h"
#include "checkpoint.h"
#include "crac_cpu_features.h"
#include "cracimage.h"
#include "criu.h"
#include "dump_obstacles.h"
#include "dumped_memory.h"
#include "ending.h"
#include "held_mutexes.h"
#include "inventory.h"
#include "labels.h"
#include "libc_layout.h"
#include "listeners.h"
#include "memory_check.h"
#include "post_dump.h"
#include "recipients.h"
#include "settings.h"
#include "variables.h"

/* How long jcmd gets to read its answer and exit. */
#define CLIENT_PATIENCE_MS 2000

#define WRITEBACK_INTERVAL_MS 100

/* What jcrac asks for wins over the JVM's flags. */
static bool choose_options(Options* options, const Message* request, bool is_clone) {
    options->codec = message_is_true(request, CRAC_KEY_COMPRESSION) ? CODEC_LZ4 : CODEC_NONE;
    return options_parse(options, message_last(request, CRAC_KEY_OPTIONS, ""))
        && (!is_clone || options_parse(options, "keep_running,compression=none,verify=false"))
        && (!message_is_true(request, CRAC_KEY_HIBERNATE) || options_parse(options, "keep_running=false"));
}

static bool describe(Manifest* manifest, const Message* request, const Options* options) {
    manifest->version = MANIFEST_VERSION;
    manifest->jdk = format_text("%s", message_last(request, CRAC_KEY_JDK, ""));
    manifest->architecture = format_text("%s", CRAC_CPU_MACHINE);
    manifest->page_size = PAGE_BYTES;
    manifest->cpu_features = cpu_features(message_last(request, CRAC_KEY_CPU_FEATURES, "native"));
    manifest->pid = (uint64_t) message_number(request, CRAC_KEY_PID);
    manifest->created = (uint64_t) time(NULL);
    manifest->channel = (uint64_t) message_number(request, CRAC_KEY_CHANNEL);
    manifest->free_fd = manifest->channel + 1;
    manifest->keep_pids = options->keep_pids;
    manifest->tcp_established = options->tcp_established;
    manifest->direct_map = options->direct_map;
    manifest->verify = options->verify;
    manifest->brk_unused = message_is_true(request, CRAC_KEY_BRK_UNUSED);
    labels_describe(manifest, request);
    listeners_describe(manifest, request);
    settings_describe(manifest, request);

    const char* value;
    for (size_t i = 0; (value = message_next(request, CRAC_KEY_RANGE, &i)) != NULL; ) {
        if (!manifest_add_range(manifest, value)) {
            return problem("the JVM described a bad range: %s", value);
        }
    }
    return true;
}

static bool tell(int channel, CracOutcome outcome, const char* text) {
    Message message = { 0 };
    message_add(&message, CRAC_KEY_OUTCOME, "%s", crac_outcome_name(outcome));
    message_add(&message, CRAC_KEY_TEXT, "%s", text);
    return message_write(&message, channel);
}

/* Native code runs on at a safepoint, and signals arrive, so the JVM has the last word. */
static bool jvm_approves(int channel) {
    Message answer = { 0 };
    return (tell(channel, CRAC_OUTCOME_DUMPED, "") && message_read(&answer, channel)
            && message_is_true(&answer, CRAC_KEY_PUBLISH))
        || problem("%s", message_last(&answer, CRAC_KEY_OBJECTION, "the JVM has gone"));
}

typedef struct {
    Manifest manifest;
    ImageWriter writer;
    Options options;
    Inventory inventory;
    DumpedMemory memory;
    bool is_clone;          /* the image is used once, by the user who waits for it */
    bool busy;              /* the JVM may try again in a moment */
} Checkpoint;

static bool erase_name_caches(const Manifest* manifest, const DumpedMemory* memory) {
    for (const Range* span = manifest->spans; span < manifest->spans + manifest->span_count; span++) {
        if (strcmp(span->kind, "names") == 0 && !dumped_memory_erase(memory, (Section) { span->start, span->end - span->start })) {
            return false;
        }
    }
    return true;
}

static bool holds_no_mutex(Checkpoint* job) {
    const char* holder = find_mutex_holder(&job->manifest, &job->memory, job->inventory.request);
    job->busy = holder != NULL;
    return holder == NULL || problem("%s holds a native mutex that it could not unlock in a copy", holder);
}

static bool publish(Checkpoint* job) {
    job->writer.cache = job->options.cache;
    bool ok = variables_erase(&job->manifest, &job->memory, job->writer.generation, job->inventory.request)
           && erase_name_caches(&job->manifest, &job->memory);
    dumped_memory_close(&job->memory);
    return ok && image_pack(&job->writer, job->options.codec) && image_publish(&job->writer, &job->manifest);
}

/* CRIU holds the JVM, which cannot object. */
static bool publish_unasked(void* context) {
    Checkpoint* job = context;
    return ending_is_absent() && inventory_add_checksums(&job->inventory)
        && dumped_memory_open(&job->memory, &job->manifest, job->writer.generation) && publish(job);
}

/* The JVM's descriptors must close when it closes them. */
static void let_jvm_go_on(const Message* request, int channel) {
    const char* claim;
    for (size_t i = 0; (claim = message_next(request, CRAC_KEY_DESCRIPTOR, &i)) != NULL; ) {
        if (strcmp(strchr(claim, ' ') + 1, crac_fate_name(CRAC_FATE_KEEP)) != 0) {
            close(atoi(claim));
        }
    }
    tell(channel, CRAC_OUTCOME_SAVING, "The JVM goes on while its image is published");
}

/* CRIU keeps one core busy. */
static bool work_beside(Checkpoint* job, const Criu* criu) {
    bool ok = job->is_clone || inventory_add_checksums(&job->inventory);
    /* That slows the dump down, and only pays if the JVM stands still until these very bytes are on disk. */
    while (!job->options.keep_running && job->options.codec == CODEC_NONE && criu_runs_after(criu, WRITEBACK_INTERVAL_MS)) {
        image_start_writeback(&job->writer);
    }
    return ok;
}

static bool dump(Checkpoint* job, Strings* command) {
    Criu criu = { 0 };
    bool ok = (job->writer.recipients.count > 0 ? recipients_dump(&criu, command, &job->options, &job->writer)
                                                : criu_start(&criu, command, &job->options)) && work_beside(job, &criu);
    char* cause = format_text("%s", problem_text());
    if (criu.pid > 0 && !criu_wait(&criu, &job->options) && ok) {
        name_dump_obstacle((pid_t) job->manifest.pid);
        return false;
    }
    return ok || problem("%s", cause);
}

static bool dump_and_publish(Checkpoint* job, const Message* request, int channel) {
    /* The wait for the directory's lock may have been long, and a pid can be used again. */
    if ((uint64_t) getppid() != job->manifest.pid) {
        return problem("the JVM has gone");
    }
    if (!carry_write(&job->inventory, &job->writer)) {
        return false;
    }
    int ranges = criu_dump_ranges(&job->manifest, message_is_true(request, CRAC_KEY_MALLOC_WRITTEN));
    if (ranges < 0) {
        return false;
    }
    /* CRIU shares the lock, so that no other checkpoint starts here even if this process is killed. */
    fcntl(job->writer.directory, F_SETFD, 0);
    Strings command = criu_command("dump", &job->options, &job->manifest, dup(job->writer.generation), ranges);
    strings_add(&command, "--tree=%" PRIu64, job->manifest.pid);
    strings_add(&command, "--skip-zero");
    strings_add(&command, "--timeout=%d", dump_seconds_to_freeze((pid_t) job->manifest.pid));
    strings_add(&command, "--ghost-limit=%" PRIu64, MIN(job->options.carry_bytes, UINT32_MAX));
    /* An inherited /dev/null may be from another mount namespace. */
    strings_add(&command, "--evasive-devices");
    strings_add(&command, "--libc-rseq=%s", message_last(request, CRAC_KEY_RSEQ, "0:0"));
    if (!job->options.keep_pids && !libc_add_layout(&command)) {
        return false;
    }

    /* A JVM that exits by itself would close its connections and leave its children, so CRIU ends those. */
    if (job->options.keep_pids && !job->options.keep_running) {
        bool published = post_dump_run(&command, &job->options, publish_unasked, job);
        /* CRIU writes this last, when the manifest no longer takes parts. */
        unlinkat(job->writer.generation, "stats-dump", 0);
        return published;
    }
    strings_add(&command, "--leave-running");
    if (!dump(job, &command) || !dumped_memory_open(&job->memory, &job->manifest, job->writer.generation)
            || !holds_no_mutex(job) || !dump_has_no_tied_timer(&job->manifest) || !jvm_approves(channel)) {
        return false;
    }
    if (job->options.keep_running) {
        let_jvm_go_on(request, channel);
    }
    return publish(job);
}

static void answer_client(int client, const char* text) {
    struct ucred peer = { 0 };
    socklen_t length = sizeof(peer);
    /* When PID 1 ends, the kernel kills all that is in its namespace, and jcmd would report that. */
    bool at_risk = getppid() == 1 && getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.pid > 0;
    struct pollfd exited = { .fd = at_risk ? (int) syscall(SYS_pidfd_open, peer.pid, 0) : -1, .events = POLLIN };
    if (client >= 0 && dprintf(client, "0\n%s\n", text) > 0 && shutdown(client, SHUT_WR) == 0 && at_risk) {
        poll(&exited, 1, CLIENT_PATIENCE_MS);
    }
}

/* A copy's image holds all that the copy has learned, secrets too. */
static bool may_write_to(const char* directory, const Message* request) {
    bool is_taken = access(format_text("%s/" MANIFEST_NAME, directory), F_OK) == 0
                 || access(format_text("%s/" CRAC_SERVE_LOCK, directory), F_OK) == 0;
    return !is_taken || message_is_true(request, CRAC_KEY_MAY_REPLACE)
        || problem("this copy would replace the image there, and its restore command did not name that directory; "
                   "restore it with -XX:CRaCCheckpointTo=DIRECTORY");
}

static int64_t millis_since(int64_t nanos) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (now.tv_sec * INT64_C(1000000000) + now.tv_nsec - nanos) / 1000000;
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
    job.writer.is_transient = job.is_clone = *message_last(&request, CRAC_KEY_CLONE, "") != '\0';
    job.inventory = (Inventory) { .manifest = &job.manifest, .request = &request, .options = &job.options };
    ending_watch((pid_t) message_number(&request, CRAC_KEY_PID), (uint64_t) message_number(&request, CRAC_KEY_SIGNAL_FLAG));
    bool begun = choose_options(&job.options, &request, job.is_clone) && recipients_choose(&job.options, &job.writer)
              && describe(&job.manifest, &request, &job.options) && inventory_take(&job.inventory)
              && may_write_to(directory, &request) && dump_has_no_tied_timer(&job.manifest)
              && image_begin(&job.writer, directory, ending_is_absent);
    if (!begun || !dump_and_publish(&job, &request, channel)) {
        char* text = job.busy ? format_text("%s", problem_text())
                              : format_text("Cannot write an image to %s: %s", directory, problem_text());
        if (begun) {
            image_abandon(&job.writer);
        }
        tell(channel, job.busy ? CRAC_OUTCOME_BUSY : CRAC_OUTCOME_FAILED, text);
        return 1;
    }

    char* summary = format_text("Checkpoint written to %s: %.1f MiB in %" PRId64 " ms", directory,
                                (double) job.writer.allocated / (1 << 20), millis_since(message_number(&request, CRAC_KEY_BEGAN)));
    memory_check_remember(directory, job.writer.generation, &job.manifest, &job.options);
    close(job.writer.directory);
    if (!job.options.keep_running) {
        answer_client((int) message_number(&request, CRAC_KEY_CLIENT),
                      format_text("%s%s", message_last(&request, CRAC_KEY_NOTES, ""), summary));
    }
    tell(channel, job.options.keep_running ? CRAC_OUTCOME_DONE : CRAC_OUTCOME_EXIT, summary);
    return 0;
}
