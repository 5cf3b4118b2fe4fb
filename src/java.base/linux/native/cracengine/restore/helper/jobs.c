/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cache/first_use.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/keys.h"
#include "options.h"
#include "platform/laziness.h"
#include "restore/check/known_memory.h"
#include "restore/helper/jobs.h"
#include "restore/helper/page_server.h"
#include "restore/helper/read_ahead.h"
#include "restore/open/store_files.h"
#include "restore/provide/cached_parts.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"
#include "util/error.h"

/* The first response needs the cores and the disk. A JVM that is about to exit cuts the pause short. */
#define CHECK_PAUSE_MS 200
#define CHECK_NICENESS 10
/* The copy's start and its first requests need the cores. */
#define FILL_PAUSE_MS 500

typedef struct {
    int socket;
    Image* image;
    const Options* options;
    pthread_t reader, server;
    bool is_lazy, reads_ahead, serves_pages, fills_cache, checks_memory, records;
} Jobs;

static volatile pid_t downloader;

_Noreturn static void end(void) {
    if (downloader > 0) {
        kill(downloader, SIGKILL);
        waitpid(downloader, NULL, 0);
    }
    _exit(0);
}

static void on_end_signal(int signal) {
    end();
}

static void allow_end_signal(void) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, CRAC_END_SIGNAL);
    signal(CRAC_END_SIGNAL, on_end_signal);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

/* The engine or the JVM then ends the restore. */
_Noreturn static void give_up(int socket, const char* cause) {
    send(socket, cause, strlen(cause), MSG_NOSIGNAL);
    end();
}

static void* read_ahead(void* context) {
    const Jobs* jobs = context;
    read_ahead_image(jobs->image, jobs->options, jobs->is_lazy);
    return NULL;
}

static bool start_page_server(Jobs* jobs, Laziness laziness, int memory_file, Error* error) {
    char byte;
    int back_end;
    receive_with_descriptor(jobs->socket, &byte, 1, &back_end);
    PageServerSetup setup = { jobs->image, laziness, memory_file, back_end, jobs->socket };
    jobs->serves_pages = page_server_start(&jobs->server, &setup, error);
    return jobs->serves_pages;
}

/* Returns false after the last. */
static bool take_order(Jobs* jobs) {
    Order order;
    int fd;
    if (receive_with_descriptor(jobs->socket, &order, sizeof(order), &fd) != sizeof(order)) {
        return false;
    }
    SCOPED(Error) error = { 0 };
    switch (order.job) {
        case JOB_READ_AHEAD:
            jobs->is_lazy = order.laziness != LAZY_NOTHING;
            jobs->reads_ahead = pthread_create(&jobs->reader, NULL, read_ahead, jobs) == 0;
            return true;
        case JOB_SERVE_PAGES:
            if (!start_page_server(jobs, order.laziness, fd, &error)) {
                give_up(jobs->socket, error_text(&error));
            }
            return true;
        case JOB_FILL_CACHE:
            jobs->fills_cache = true;
            return true;
        case JOB_CHECK_MEMORY:
            jobs->checks_memory = true;
            return true;
        case JOB_RECORD:
            jobs->records = true;
            return true;
        default:
            return false;
    }
}

static void fill_cache(const Jobs* jobs) {
    usleep(FILL_PAUSE_MS * 1000);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 });
    cached_parts_complete(jobs->image, jobs->options);
}

static void check_memory(const Jobs* jobs) {
    SCOPED(Error) error = { 0 };
    UnknownMemory unknown;
    known_memory_list_unknown(&unknown, jobs->image, jobs->options);
    if (!known_memory_open(&unknown, jobs->image, &error)) {
        give_up(jobs->socket, error_text(&error));
    }
    image_release_generation(jobs->image);
    poll(&(struct pollfd){ .fd = jobs->socket, .events = POLLIN }, 1, CHECK_PAUSE_MS);
    setpriority(PRIO_PROCESS, 0, CHECK_NICENESS);
    if (!known_memory_check(&unknown, &error)) {
        give_up(jobs->socket, error_text(&error));
    }
    send(jobs->socket, "", 1, MSG_NOSIGNAL);
}

void jobs_run(int socket, Image* image, const Options* options) {
    prctl(PR_SET_NAME, "crac-helper");
    allow_end_signal();
    Jobs jobs = { .socket = socket, .image = image, .options = options };
    while (take_order(&jobs)) {
    }
    /* The next copy gains from these, and a tool's copy ends sooner than they do. */
    pid_t jvm = getppid();
    if (jobs.fills_cache || jobs.checks_memory || jobs.records) {
        prctl(PR_SET_PDEATHSIG, 0);
    }
    if (jobs.reads_ahead) {
        pthread_join(jobs.reader, NULL);
    }
    if (jobs.checks_memory) {
        check_memory(&jobs);
    }
    if (jobs.fills_cache) {
        fill_cache(&jobs);
    }
    if (jobs.records) {
        first_use_record(image, jvm, options);
    }
    image_release_generation(image);
    if (jobs.serves_pages) {
        pthread_join(jobs.server, NULL);
    }
    /* The downloader is patient for as long as it has a reader. */
    image_close(image);
    if (downloader > 0) {
        waitid(P_PID, (id_t) downloader, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
    }
    end();
}

void jobs_run_for_store(int socket, const char* url, const ImageKeys* keys, const Options* options) {
    SCOPED(Error) error = { 0 };
    StoreFiles files;
    /* Its end must be seen, whatever the command has inherited. */
    signal(SIGCHLD, SIG_DFL);
    downloader = store_files_start(&files, url, options, &error);
    allow_end_signal();
    if (downloader < 0 || !store_files_await(&files, &error)) {
        give_up(socket, error_text(&error));
    }
    store_files_send(&files, socket);
    Image* image = store_files_open(&files, &error);
    if (image == NULL || !image_unlock(image, keys, &error)) {
        /* The engine meets the same, and its reader needs the downloader until then. */
        send(socket, error_text(&error), strlen(error_text(&error)), MSG_NOSIGNAL);
        pause();
    }
    jobs_run(socket, image, options);
}
