/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "process/service.h"

void service_log(const char* format, ...) {
    char date[32], text[8192];
    struct timespec now;
    struct tm fields;
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof(date), "%FT%T", gmtime_r(&now.tv_sec, &fields));
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    fprintf(stderr, "%s.%03ldZ jcrac: %s\n", date, now.tv_nsec / 1000000, text);
}

/* The first process of a container gets only the signals that it blocks or handles. */
int service_take_signals(void) {
    sigset_t signals;
    struct sigaction hangup;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) {
        sigaddset(&signals, SIGHUP);
    }
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

int service_next_signal(int signals) {
    struct signalfd_siginfo info;
    return read(signals, &info, sizeof(info)) == sizeof(info) ? (int) info.ssi_signo : SIGCHLD;
}
