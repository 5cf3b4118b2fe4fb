/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "parallel.h"
#include "problem.h"

#define MAX_HELPERS 63

typedef struct {
    size_t count;
    Task task;
    void* context;
    atomic_size_t next;
    atomic_bool failed;
    char* first_problem;
} Job;

static void* work(void* argument) {
    Job* job = argument;
    for (size_t number; !job->failed && (number = job->next++) < job->count; ) {
        if (!job->task(number, job->context) && !atomic_exchange(&job->failed, true)) {
            job->first_problem = format_text("%s", problem_text());
        }
    }
    return NULL;
}

bool parallel_run(size_t count, Task task, void* context) {
    cpu_set_t cores;
    return parallel_run_on(sched_getaffinity(0, sizeof(cores), &cores) == 0 ? (size_t) CPU_COUNT(&cores) : MAX_HELPERS, count, task, context);
}

bool parallel_run_on(size_t threads, size_t count, Task task, void* context) {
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
        problem("%s", job.first_problem);
        free(job.first_problem);
    }
    return !job.failed;
}
