/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <unistd.h>

#include "cache/store_deadline.h"
#include "crac_protocol.h"
#include "restore/helper/helper.h"

static const Helper* watched;
static struct sigaction earlier;
static volatile sig_atomic_t has_passed;

static void on_alarm(int signal) {
    has_passed = true;
    if (watched->pid > 0) {
        kill(watched->pid, CRAC_END_SIGNAL);
    }
}

void store_deadline_begin(const Helper* helper, int seconds) {
    watched = helper;
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm, .sa_flags = SA_RESTART }, &earlier);
    alarm((unsigned) seconds);
}

bool store_deadline_end(void) {
    if (watched != NULL) {
        alarm(0);
        sigaction(SIGALRM, &earlier, NULL);
        watched = NULL;
    }
    return has_passed;
}
