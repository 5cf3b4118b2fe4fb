// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracEndingSignals.hpp"
#include "crac/cracIgnoredSignals.hpp"
#include "runtime/globals.hpp"
#include "signals_posix.hpp"

#include <signal.h>

static uint64_t inherited = 0;

static uint64_t bit(int signal) {
  return (uint64_t)1 << (signal - 1);
}

static void* handler_of(int signal) {
  struct sigaction action;
  return ::sigaction(signal, nullptr, &action) == 0 ? (void*)action.sa_handler : (void*)SIG_ERR;
}

void CracIgnoredSignals::note_inherited() {
  for (int signal = 1; signal < NSIG; signal++) {
    inherited |= handler_of(signal) == (void*)SIG_IGN ? bit(signal) : 0;
  }
}

void CracIgnoredSignals::adopt(uint64_t ignored) {
  assert_vm_thread_at_safepoint();
  CracEndingSignals::release();
  for (int signal = 1; signal < NSIG; signal++) {
    // The class library has asked for these three, even where the VM has left them ignored.
    const bool ends = !ReduceSignalUsage && (signal == SIGHUP || signal == SIGINT || signal == SIGTERM);
    void* const usual = ends ? PosixSignals::user_handler() : (void*)SIG_DFL;
    // The class library needs SIGCHLD, to learn how its children end.
    if (signal == SIGCHLD || (ignored & bit(signal)) == (inherited & bit(signal))) {
      continue;
    }
    const bool ignore = (ignored & bit(signal)) != 0;
    if (handler_of(signal) == (ignore ? usual : (void*)SIG_IGN)) {
      PosixSignals::install_generic_signal_handler(signal, ignore ? (void*)SIG_IGN : usual);
      inherited ^= bit(signal);
    }
  }
  CracEndingSignals::hold();
}
