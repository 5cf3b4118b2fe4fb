/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CARRIED_H
#define CRAC_CARRIED_H

#include <stdbool.h>
#include <sys/stat.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "util/error.h"
#include "util/path_set.h"
#include "util/strings_list.h"

/*
 * The temporary files in an image. Those that each copy has for itself are made as the checkpoint left them.
 * Any other that is there already stays as it is. trusted_way.h says whose files are accepted.
 */

bool carried_is(const Carried* file, const char* kind);

/* Whether a file has the size and the time of that one. */
bool carried_has_stamp(const Carried* file, const struct stat* status);

/* The manifest's own paths, with their indexes. */
PathSet carried_own_paths(const Manifest* manifest);

/* Checks the places, and adds the paths that are to be put back to the set. Returns their number, or -1. */
long carried_survey(const Image* image, PathSet* absent, Error* error);

/* The first of the absent files whose content would be put back on a disk, or NULL. */
const char* carried_first_on_disk(const Manifest* manifest, const PathSet* absent);

/* Creates a directory that is missing, and those above it. */
bool carried_make_directory(const Image* image, const char* path);

/* Creates what is missing. It fails if one of the copy's own has changed, and warns of other changes. */
bool carried_put_back(const Image* image, Strings* warnings, Error* error);

/* Makes a private file without a name from a deleted one, or returns -1. */
int carried_open_deleted(const Image* image, const Carried* file, Error* error);

#endif
