/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_TOOL_DIRECTORY_H
#define CRAC_TOOL_DIRECTORY_H

#include "image/manifest.h"
#include "inputs/inputs.h"

/* Whether an absolute path is that directory, or lies below it. */
bool tool_is_within(const char* path, const char* directory);

/* Why a tool's image serves only the directory of its warm-up, or NULL if it serves any. The caller frees it. */
char* tool_directory_tie(const Inputs* inputs, const Manifest* manifest);

/* For a run in that directory: a file that has changed, and whose old content the tool may have kept by its path. Or
 * NULL. */
char* tool_directory_find_stale(const Inputs* inputs, const Manifest* manifest);

#endif
