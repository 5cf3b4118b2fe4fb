// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracBuild.hpp"
#include "crac/cracClock.hpp"
#include "crac/cracCpu.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracEpoch.hpp"
#include "crac/cracHeapSearch.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracLogFiles.hpp"
#include "crac/cracNativeCalls.hpp"
#include "crac/cracQuiet.hpp"
#include "crac/cracRequest.hpp"
#include "crac/cracRestore.hpp"
#include "crac/cracThreadHold.hpp"
#include "crac/crac_globals.hpp"
#include "crac/mallocHeaps.hpp"
#include "crac/memoryMap.hpp"
#include "crac/vmCheckpoint.hpp"
#include "logging/log.hpp"

static MemoryReleaser::Mode release_mode(const CracEngine* engine) {
  if (strcmp(CRaCHeapRelease, "auto") == 0) {
    // A machine's snapshot keeps the bytes of pages that were given back.
    return engine->is_callbacks_only() ? MemoryReleaser::Mode::zero : MemoryReleaser::Mode::unmap;
  }
  return strcmp(CRaCHeapRelease, "unmap") == 0 ? MemoryReleaser::Mode::unmap :
         strcmp(CRaCHeapRelease, "zero") == 0  ? MemoryReleaser::Mode::zero : MemoryReleaser::Mode::none;
}

VM_Checkpoint::VM_Checkpoint(CracRequest* request, CracMessage* result, const CracQuiet* quiet) :
  VM_UnusedMemoryOperation(release_mode(CracEngine::for_request(*request))),
  _request(request),
  _engine(CracEngine::for_request(*request)),
  _result(result),
  _quiet(quiet) {}

bool VM_Checkpoint::descriptors_fit() {
  CracDescriptors::Claims open;
  stringStream mismatch;
  if (_engine->is_callbacks_only() || _request->is_dry_run() || _request->descriptors.match_open(&open, &mismatch)) {
    return true;
  }
  _result->conclude(CRAC_OUTCOME_RACED, mismatch.base());
  return false;
}

bool VM_Checkpoint::adapters_are_in_time() {
  if (_request->holder != nullptr && !CracThreadHold::is_whole(_request->holder)) {
    _result->conclude(CRAC_OUTCOME_RACED, "The other threads could not be held while the adapters looked at their libraries");
    return false;
  }
  if (_request->holder == nullptr && CracHeapSearch::has_class(_request->options)) {
    _result->conclude(CRAC_OUTCOME_RACED, "A library that has an adapter was loaded during the checkpoint");
    return false;
  }
  return true;
}

bool VM_Checkpoint::native_calls_return() {
  stringStream call;
  if (!_engine->renews_thread_ids() || CracNativeCalls::await(_request->options.number(CRAC_KEY_PATIENCE), &call)) {
    return true;
  }
  _result->conclude(CRAC_OUTCOME_BUSY, call.base());
  return false;
}

void VM_Checkpoint::prepare_malloc_for_image() {
  // A copy has inherited sorted chunks, and a line of copies must not collect arenas.
  if (!CracHost::is_new_process() || CracBuild::is_building()) {
    MallocHeaps::sort_free_chunks();
  }
  if (CracHost::is_new_process() && MallocHeaps::mark_as_written()) {
    _request->options.add(CRAC_KEY_MALLOC_WRITTEN, "true");
  }
}

void VM_Checkpoint::doit() {
  assert_heap_locked_at_safepoint();
  if (!adapters_are_in_time() || !native_calls_return() || !descriptors_fit()) {
    return;
  }
  stringStream report;
  collect_and_release(&report);
  _quiet->after_collection();
  if (!_engine->is_callbacks_only() && !_request->is_dry_run()) {
    prepare_malloc_for_image();
  }
  trim_native_heap(_engine->is_callbacks_only());
  log_info(crac)("%s", report.base());

  if (_request->is_dry_run()) {
    stringStream text;
    text.print("Dry run: nothing was written. The image would take at most about %zu MiB.",
               MemoryMap::private_bytes() / M + 1);
    _result->conclude(CRAC_OUTCOME_DONE, text.base());
    return;
  }
  _request->options.add(CRAC_KEY_REPORT, "%s", report.base());
  if (_engine->renews_thread_ids()) {
    CracNativeCalls::describe(&_request->options);
  }

  CracCpu::note_permissions();
  CracHost::note_time_zone();
  CracLogFiles::flush();
  CracClock::suspend();
  _engine->checkpoint(*_request, _result);
  if (_result->has_outcome(CRAC_OUTCOME_RESTORED)) {
    CracRestore::run(_result);
  } else {
    // Whoever reads the image must not be able to predict the JVM that goes on.
    CracEpoch::reseed("");
    log_info(crac)("%s", _result->get(CRAC_KEY_TEXT));
  }
  CracClock::resume();

  if (_result->has_outcome(CRAC_OUTCOME_EXIT)) {
    CracLogFiles::flush();
    CracHost::exit_checkpointed();
  }
}
