// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracEndingSignals.hpp"
#include "utilities/globalDefinitions.hpp"

#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

// The class library takes one checkpoint at a time.
static const int signals[] = { SIGTERM, SIGINT, SIGHUP };
static struct sigaction saved[ARRAY_SIZE(signals)];
static volatile sig_atomic_t caught_signal = 0;
static volatile sig_atomic_t wakeup = -1;

static void catch_signal(int signal) {
  caught_signal = signal;
  if (wakeup >= 0) {
    eventfd_write(wakeup, 1);
  }
}

void CracEndingSignals::hold() {
  struct sigaction action = {};
  action.sa_handler = catch_signal;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
    ::sigaction(signals[i], nullptr, &saved[i]);
    if (saved[i].sa_handler != SIG_IGN) {
      ::sigaction(signals[i], &action, nullptr);
    }
  }
}

void CracEndingSignals::release() {
  for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
    ::sigaction(signals[i], &saved[i], nullptr);
  }
}

CracEndingSignals::~CracEndingSignals() {
  release();
  if (caught_signal != 0) {
    ::kill(::getpid(), caught_signal);
    caught_signal = 0;
  }
}

int CracEndingSignals::caught() {
  return caught_signal;
}

uintptr_t CracEndingSignals::flag_address() {
  return (uintptr_t)&caught_signal;
}

void CracEndingSignals::set_wakeup(int fd) {
  wakeup = fd;
}
