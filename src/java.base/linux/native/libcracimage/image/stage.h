/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_STAGE_H
#define CRAC_STAGE_H

#include "util/error.h"
#include "util/strings_list.h"

/* A private directory inside an image's, in which jcrac works. */

/* Returns its path, or NULL. It counts as in use while this process or one of its forks lives. */
char* stage_make(const char* directory, Strings* warnings, Error* error);

/* Where the files are kept that a trial copy has changed, with a journal of their paths. */
#define STAGE_UNDO_NAME "undo"

/* Files that have not been put back stay, in a directory beside it. */
void stage_remove(const char* stage, Strings* warnings);

/* Removes those that nobody uses. The caller holds the directory's lock. */
void stage_remove_abandoned(const char* directory, Strings* warnings);

#endif
