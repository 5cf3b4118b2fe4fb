// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRAC_GLOBALS_HPP
#define SHARE_CRAC_CRAC_GLOBALS_HPP

#include "runtime/globals_shared.hpp"
#include "utilities/macros.hpp"

// Most of HotSpot depends on this file through allFlags.hpp: an edit here
// recompiles about half of it.

#define CRAC_FLAGS(develop,                                                 \
                   develop_pd,                                              \
                   product,                                                 \
                   product_pd,                                              \
                   range,                                                   \
                   constraint)                                              \
                                                                            \
  product(ccstr, CRaCCheckpointTo, nullptr,                                 \
          "Directory for checkpoint images. %p is the pid, %g the "         \
          "number, %t the time, %u a UUID and %% a percent sign")           \
                                                                            \
  product(ccstr, CRaCRestoreFrom, nullptr,                                  \
          "Restore the image in this directory instead of starting")        \
                                                                            \
  product(bool, CRaCIgnoreRestoreIfUnavailable, false,                      \
          "Start normally when CRaCRestoreFrom has no usable image")        \
                                                                            \
  product(ccstr, CRaCCache, nullptr,                                        \
          "Directory or s3:// URL that has an image to restore for this "   \
          "command, or else gets one from this start")                      \
                                                                            \
  product(size_t, CRaCCacheSize, 2*G,                                       \
          "The most that the images in CRaCCache may take")                 \
                                                                            \
  product(ccstrlist, CRaCWarmUp, nullptr,                                   \
          "URLs, or files of requests, that this JVM answers before it "    \
          "writes an image to CRaCCache")                                   \
                                                                            \
  product(uint, CRaCWarmUpTimeout, 10,                                      \
          "The most seconds for which clients wait for that image")         \
          range(1, 3600)                                                    \
                                                                            \
  product(ccstr, CRaCEngine, "criu",                                        \
          "What takes the checkpoint: criu, sim or pause")                  \
                                                                            \
  product(ccstrlist, CRaCEngineOptions, nullptr,                            \
          "Engine options as key=value,...; help lists the keys")           \
                                                                            \
  product(bool, CRaCImageCompression, false,                                \
          "Write a packed image")                                           \
                                                                            \
  product(bool, CRaCResetStartTime, true,                                   \
          "Count the JVM's start time and uptime from the restore")         \
                                                                            \
  product(ccstrlist, CRaCIgnoredFileDescriptors, nullptr,                   \
          "Inherited descriptors, as numbers or paths, that do not "        \
          "refuse a checkpoint")                                            \
                                                                            \
  product(ccstrlist, CRaCAllowedOpenFilePrefixes, nullptr,                  \
          "Path prefixes of natively opened files that may stay open "      \
          "across a checkpoint")                                            \
                                                                            \
  product(ccstr, CRaCResources, "strict",                                   \
          "What a checkpoint does with a file or socket that no rule "      \
          "covers: strict refuses it, auto keeps it if that is safe")       \
                                                                            \
  product(bool, CRaCExitOnRestoreFailure, false,                            \
          "End a copy that cannot get a file or a port, or whose "          \
          "afterRestore callback throws")                                   \
                                                                            \
  product(ccstrlist, CRaCListen, nullptr,                                   \
          "Where a copy listens, as PORT=[ADDRESS:]PORT or PORT=shared")    \
                                                                            \
  product(ccstr, CRaCWorkingDirectory, "image",                             \
          "Whose working directory and umask a copy has: image or command") \
                                                                            \
  product(size_t, CRaCHeapLimitBeforeCheckpoint, 0,                         \
          "Limit of the heap until a restore; 0 for none")                  \
                                                                            \
  product(ccstrlist, CRaCImageLabels, nullptr,                              \
          "Labels to store with the image, as NAME=VALUE,...")              \
                                                                            \
  product(ccstrlist, CRaCRequiredImageLabels, nullptr,                      \
          "Labels that an image must have to be restored")                  \
                                                                            \
  product(ccstrlist, CRaCMayChange, nullptr,                                \
          "Variables, properties and paths that the start read, and that "  \
          "may differ in a copy. * matches any text")                       \
                                                                            \
  product(ccstr, CRaCMaxAge, nullptr,                                       \
          "How old an image may be at a restore, such as 90m, 12h or 7d")   \
                                                                            \
  product(bool, CRaCSkipCheckpoint, false,                                  \
          "Run the callbacks and write no image, as the sim engine does")   \
                                                                            \
  product(bool, CRaCTraceStartupTime, false,                                \
          "Print the time at which each phase of a restore is reached")     \
                                                                            \
  product(bool, CRaCPauseOnCheckpointError, false,                          \
          "Wait to be examined when the JVM refuses a checkpoint")          \
                                                                            \
  product(int, CRaCMinPid, 128,                                             \
          "Accepted for compatibility; has no effect")                      \
          range(1, max_jint)                                                \
                                                                            \
  product(ccstr, CPUFeatures, "native",                                     \
          "CPU features that generated code and libc may use: native, "     \
          "generic, x86-64-v2, x86-64-v3, x86-64-v4 or ignore")             \
                                                                            \
  product(bool, ShowCPUFeatures, false,                                     \
          "Print the CPU features that an image would need")                \
                                                                            \
  product(ccstr, CheckCPUFeatures, "compatible",                            \
          "How a restore compares the image's CPU features with the "       \
          "host's: compatible, exact or skip")                              \
                                                                            \
  product(bool, CRaCPrintResourcesOnCheckpoint, false,                      \
          "Print every open descriptor and its fate at a checkpoint")       \
                                                                            \
  product(bool, CRaCHeapDumpOnCheckpointException, false,                   \
          "Dump the heap when a checkpoint is refused")                     \
                                                                            \
  product(ccstr, CRaCHeapRelease, "auto",                                   \
          "What a checkpoint does with unused memory: unmap, zero, none, "  \
          "or auto to suit the engine")                                     \
                                                                            \
  product(bool, CRaCMergePages, false,                                      \
          "Offer the process's memory to the kernel's same-page merging")

// end of CRAC_FLAGS

#if INCLUDE_CRAC
DECLARE_FLAGS(CRAC_FLAGS)
#endif

#endif // SHARE_CRAC_CRAC_GLOBALS_HPP
