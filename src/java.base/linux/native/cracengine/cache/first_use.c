/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <sys/resource.h>
#include <unistd.h>

#include "cache/first_use.h"
#include "cracimage.h"
#include "image/recorder.h"
#include "image/revision.h"
#include "image/working_set.h"
#include "options.h"
#include "restore/check/known_memory.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file_io.h"

/* The first request may come at once, or with a probe some seconds later. */
#define RECORDING_MS 3000
/* The looks are this far apart at first, and a fifth of the copy's age later. */
#define FIRST_PAUSE_MS 10
/* A copy that has touched so much has long answered. */
#define ENOUGH_BYTES (96 << 20)
#define FRESH_BYTES  (4 << 20)
#define NICENESS     10

void first_use_record(Image* image, pid_t jvm, const Options* options) {
    setpriority(PRIO_PROCESS, 0, NICENESS);
    Recorder recorder = { .pid = jvm, .manifest = image_manifest(image), .fresh_limit = FRESH_BYTES / PAGE_BYTES };
    const int64_t began = now_millis();
    for (int64_t age = 0; age < RECORDING_MS && recorder.count * PAGE_BYTES < ENOUGH_BYTES;
         age = now_millis() - began) {
        usleep((useconds_t) (FIRST_PAUSE_MS + age / 5) * 1000);
        /* Its pid may be another's by now. */
        if (getppid() != jvm || !recorder_look(&recorder, IGNORE_ERROR)) {
            break;
        }
    }
    SCOPED(WorkingSet) set = recorder_finish(&recorder);
    if (set.count == 0 || !revision_train(image, &set, IGNORE_ERROR)) {
        return;
    }
    /* Its files have new change times, and the next start would have to check them before it runs. */
    SCOPED(Image)* trained = image_open(image_directory(image), IGNORE_ERROR);
    if (trained != NULL) {
        SCOPED(UnknownMemory) unknown = { 0 };
        known_memory_list_unknown(&unknown, trained, options);
        if (known_memory_open(&unknown, trained, IGNORE_ERROR)) {
            known_memory_check(&unknown, IGNORE_ERROR);
        }
    }
}
