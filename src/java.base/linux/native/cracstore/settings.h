/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SETTINGS_H
#define CRAC_SETTINGS_H

#include "crac_protocol.h"

/* The environment variables. Each has two names, which differ in their prefix. An empty one counts as not set. */

#define OWN_PREFIX CRAC_STORE_VARIABLES
#define AWS_PREFIX "AWS_"

/* The value of the variable with that prefix, or NULL. */
const char* setting_with(const char* prefix, const char* name);

/* Ours, or else Amazon's. */
const char* setting(const char* name);

/* The same for a variable that has a more general one. Both of ours come before Amazon's. */
const char* setting_or(const char* name, const char* general_name);

/* The first line of a text without the blanks around it, or NULL if nothing is left. */
char* trimmed_line(const char* text);

#endif
