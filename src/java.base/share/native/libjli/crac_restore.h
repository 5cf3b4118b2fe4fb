/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RESTORE_LAUNCHER_H
#define CRAC_RESTORE_LAUNCHER_H

#include "jni.h"

#ifdef __linux__

/* Takes a class path before its wildcards are expanded, or an empty one if it is the default. */
void CracNoteClassPath(const char* typed);

/*
 * If the options, with those that the VM would add from variables and files,
 * ask for a restore or name a cache, or if there is an image of this tool, turns
 * this process into the engine. Otherwise sees to -XX:CPUFeatures, and returns.
 */
void CracLaunch(jboolean is_java, jboolean only_prints, const char* jdkroot, const JavaVMOption* options, int count,
                const char* mode, const char* what, int argc, char** argv);

#else

#define CracNoteClassPath(typed) ((void) 0)
#define CracLaunch(...)          ((void) 0)

#endif

#endif
