/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_MEMORY_FILE_H
#define JCRAC_MEMORY_FILE_H

#include "pages/page_stream.h"
#include "util/error.h"

/*
 * A machine's memory as its monitor has written it, or NULL. With a parent it is a diff snapshot, where a hole
 * means "as in the parent". Then it gives only the chunks that have changed, whole, and zeros for the others.
 */
PageSource* memory_file_open(const char* path, const PageSource* parent, Error* error);

#endif
