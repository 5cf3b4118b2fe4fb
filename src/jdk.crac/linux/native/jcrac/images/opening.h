/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_OPENING_H
#define JCRAC_OPENING_H

#include <stdbool.h>

#include "command_line.h"
#include "cracimage.h"
#include "image/manifest.h"
#include "util/error.h"
#include "util/strings_list.h"

/* How the commands open an image. These return NULL if they fail. */

/* For a command that cannot work on a sealed image. */
Image* open_unsealed(const Invocation* invocation, const char* directory, Error* error);

/* Checks its signature if keys are trusted, and unseals it if it is sealed and there is a key. Both may be NULL. */
Image* open_with_keys(const char* directory, const Strings* trusted_files, const char* key_file, Error* error);

/* A key for an image that is not sealed is a sign that the user takes it for sealed. */
bool check_key_is_needed(const Image* image, const char* key_file, Error* error);

/* For a command that needs what is inside the seal. */
bool check_unlocked(const Invocation* invocation, const Image* image, Error* error);

/* If it is of an earlier release, this becomes the jcrac that made it, or fails. */
bool leave_to_own_jdk(const Invocation* invocation, const Image* image, Error* error);

/* The option that gives a key to a restore. */
char* key_option(const char* key_file);

/* The first file that must not change, or NULL. */
const char* guarded_file(const Manifest* manifest);

#endif
