/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_LAYERS_H
#define JCRAC_LAYERS_H

#include <stdbool.h>

#include "pages/page_stream.h"
#include "util/error.h"

/* Opens a packed file with all of its parents, or returns NULL. */
PageSource* layers_open(const char* path, Error* error);

/* Whether a file is the one that a packed file is read from, or one of its parents. */
bool layers_include(const char* packed, const char* path);

/* How a layer at a path names its parent: from its own directory, so that the two can move together. NULL if it fails.
 */
char* layers_name_parent(const char* layer, const char* parent, Error* error);

/* Whether a further layer over a packed file could still be opened. */
bool layers_have_room(const char* packed, Error* error);

#endif
