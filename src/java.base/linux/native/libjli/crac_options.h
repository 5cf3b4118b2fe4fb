/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OPTIONS_LAUNCHER_H
#define CRAC_OPTIONS_LAUNCHER_H

#include "jli_util.h"
#include "jni.h"

/*
 * The options that the VM would see, in rising precedence: from -XX:Flags,
 * JAVA_TOOL_OPTIONS, the command line and _JAVA_OPTIONS, with each
 * -XX:VMOptionsFile in its place. A restore never loads the VM, which reads
 * these sources itself and is the one to complain about them.
 */
JLI_List CracAllOptions(const JavaVMOption* options, int count);

/* The options in all the variables that a child process inherits. */
JLI_List CracOptionsFromVariables(void);

/* The arguments as they were typed, before files and variables were expanded into them. */
JLI_List CracTypedArguments(void);

/* What follows the prefix in the last option that has it, or NULL. */
const char* CracLastOption(JLI_List options, const char* prefix);

#endif
