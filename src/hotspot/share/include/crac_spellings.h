/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SPELLINGS_H
#define CRAC_SPELLINGS_H

/* The flags that other CRaC JDKs spell in another way. The VM translates them at a start, and the launcher at a restore. */

#include <stddef.h>
#include <string.h>

typedef struct {
  const char* theirs;  /* what follows -XX:, up to the equals sign if there is one */
  const char* ours;    /* NULL if it has nothing to do */
  const char* reason;  /* why not */
} CracSpelling;

#define CRAC_RENAMED_SWITCH(name) { "+CR" name, "+CRaC" name, NULL }, { "-CR" name, "-CRaC" name, NULL }
#define CRAC_ENGINE_SWITCH(name, key) \
  { "+" name, "CRaCEngineOptions=" key "=true", NULL }, { "-" name, "CRaCEngineOptions=" key "=false", NULL }
#define CRAC_IDLE_SWITCH(name, reason) { "+" name, NULL, reason }, { "-" name, NULL, reason }

#define CRAC_IDLE_FLAG_FORMAT "Warning: -XX:%s has nothing to do: %s\n"

/* Takes what follows -XX:. Returns NULL for any other flag. */
static inline const CracSpelling* crac_find_spelling(const char* flag) {
  static const CracSpelling spellings[] = {
    { "CREngine=",                  "CRaCEngine=",                  NULL },
    { "CRAllowedOpenFilePrefixes=", "CRaCAllowedOpenFilePrefixes=", NULL },
    { "+IgnoreCPUFeatures",         "CheckCPUFeatures=skip",        NULL },
    { "-IgnoreCPUFeatures",         "CheckCPUFeatures=compatible",  NULL },
    /* Scripts take the first line of PrintFlagsFinal that has "MaxHeapSize" in it. */
    { "CRaCMaxHeapSizeBeforeCheckpoint=", "CRaCHeapLimitBeforeCheckpoint=", NULL },
    CRAC_RENAMED_SWITCH("PrintResourcesOnCheckpoint"),
    CRAC_RENAMED_SWITCH("HeapDumpOnCheckpointException"),
    CRAC_RENAMED_SWITCH("TraceStartupTime"),
    CRAC_RENAMED_SWITCH("PauseOnCheckpointError"),
    CRAC_ENGINE_SWITCH("CRaCKeepRunning", "keep_running"),
    CRAC_ENGINE_SWITCH("CRaCDirectMapImage", "direct_map"),
    CRAC_ENGINE_SWITCH("CRaCConcurrentMemoryLoading", "lazy"),
    CRAC_IDLE_SWITCH("CRaCHeapErgonomics", "an image holds only live objects, whatever the heap's settings are"),
    CRAC_IDLE_SWITCH("CRTrace", "-Xlog:crac shows the steps of a checkpoint and a restore"),
  };
  for (size_t i = 0; i < sizeof(spellings) / sizeof(spellings[0]); i++) {
    const size_t length = strlen(spellings[i].theirs);
    if (strncmp(flag, spellings[i].theirs, length) == 0 && (flag[length] == '\0' || flag[length - 1] == '=')) {
      return &spellings[i];
    }
  }
  return NULL;
}

#endif
