/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdatomic.h>

#include "interruption.h"
#include "util/allocation.h"

static const int SIGNALS[] = { SIGINT, SIGTERM, SIGHUP };

static struct sigaction earlier[COUNT(SIGNALS)];
static atomic_int noted;

static void note(int number) {
    noted = number;
}

void interruption_begin(void) {
    struct sigaction action = { .sa_handler = note, .sa_flags = SA_RESTART | SA_RESETHAND };
    for (size_t i = 0; i < COUNT(SIGNALS); i++) {
        sigaction(SIGNALS[i], NULL, &earlier[i]);
        /* What nohup has switched off stays off. */
        if (earlier[i].sa_handler != SIG_IGN) {
            sigaction(SIGNALS[i], &action, NULL);
        }
    }
}

void interruption_end(void) {
    for (size_t i = 0; i < COUNT(SIGNALS); i++) {
        sigaction(SIGNALS[i], &earlier[i], NULL);
    }
    if (noted != 0) {
        raise(noted);
    }
}

bool is_interrupted(void) {
    return noted != 0;
}
