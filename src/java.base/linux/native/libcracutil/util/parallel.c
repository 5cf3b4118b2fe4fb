/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "util/cleanup.h"
#include "util/error.h"
#include "util/parallel.h"

#define MAX_HELPERS 63

typedef struct {
    size_t count;
    Task task;
    void* context;
    atomic_size_t next;
    atomic_bool failed;
    Error first_error;
} Job;

static void* work(void* argument) {
    Job* job = argument;
    SCOPED(Error) error = { 0 };
    while (!job->failed) {
        size_t number = job->next++;
        if (number >= job->count) {
            break;
        }
        if (!job->task(number, job->context, &error) && !atomic_exchange(&job->failed, true)) {
            job->first_error = (Error){ error.kind, TAKE(error.text) };
        }
    }
    return NULL;
}

bool parallel_run(size_t count, Task task, void* context, Error* error) {
    cpu_set_t cores;
    return parallel_run_on(sched_getaffinity(0, sizeof(cores), &cores) == 0 ? (size_t) CPU_COUNT(&cores) : MAX_HELPERS,
                           count, task, context, error);
}

bool parallel_run_on(size_t threads, size_t count, Task task, void* context, Error* error) {
    Job job = { .count = count, .task = task, .context = context };
    /* Under a limit on threads, fewer do the work. */
    pthread_t helpers[MAX_HELPERS];
    size_t started = 0;
    while (started < MAX_HELPERS && started + 1 < threads && started + 1 < count
           && pthread_create(&helpers[started], NULL, work, &job) == 0) {
        started++;
    }
    work(&job);
    while (started > 0) {
        pthread_join(helpers[--started], NULL);
    }

    if (job.failed) {
        fail_as(error, job.first_error.kind, "%s", error_text(&job.first_error));
        Error_cleanup(&job.first_error);
    }
    return !job.failed;
}
