/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RECIPE_H
#define CRAC_RECIPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "recipes/listeners.h"
#include "util/error.h"

/* A recipe is a line of text from which a restore makes a descriptor that the image leaves out. */

/* The recipe for the same file or listening socket, or NULL. With at_end, the file is opened for appending. */
char* recipe_to_reopen(int fd, const char* path, bool at_end, Error* error);

/* A socket's recipe can have one of these in front. They stand for the fates of the same names. */
#define RECIPE_ROAM     "roam "
#define RECIPE_OPTIONAL "optional "

/* The recipe for the deleted file that the manifest carries under this index. */
char* recipe_for_deleted(int fd, size_t index);

/* The recipe for the lock by which the copies of one JVM know that they share the temporary files in a directory. */
char* recipe_for_lease(bool is_own, int64_t family, const char* directory);

/* How it starts if the directory has the copy's own paths. own_files.c opens that. */
#define RECIPE_OWN_LEASE "own-lease"

/* The directory of a lease on shared files. NULL for any other recipe. */
const char* recipe_lease_directory(const char* recipe);

/* The recipe for a harmless stand-in. */
char* recipe_to_detach(int fd);
#define RECIPE_CLOSED "closed-socket"
#define RECIPE_RESET  "reset-socket"

/* What recipes refer to. */
typedef struct {
    const int* carried; /* a descriptor for each deleted file among the carried ones */
    size_t carried_count;
    const Listeners* listeners;
    bool is_trial; /* a socket is bound, and takes no client */
} Ingredients;

/*
 * Opens a descriptor, or returns -1. If only a stand-in for it can be had, on
 * which all I/O fails, *failed is set and so is the error.
 */
int recipe_open(const char* recipe, const Ingredients* ingredients, bool* failed, Error* error);

bool recipe_is_file(const char* recipe);
bool recipe_is_socket(const char* recipe);
bool recipe_is_optional(const char* recipe);

#endif
