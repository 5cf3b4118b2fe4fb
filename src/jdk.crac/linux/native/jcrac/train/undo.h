/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_UNDO_H
#define JCRAC_UNDO_H

#include <stdbool.h>

#include "cracimage.h"
#include "util/error.h"
#include "util/message.h"

/* Puts back the files that a copy has changed while jcrac trained or proved its image. The class Undo has kept them. */

/* Returns the path of a new stage in an image's directory, or NULL. */
char* undo_make_stage(const char* directory, Error* error);

/* A copy whose restore gets the message keeps its files in a directory of that stage. */
bool undo_begin(const char* stage, Message* message, Error* error);

/* When all such copies have ended. Does nothing if none has begun. */
bool undo_end(const char* stage, Error* error);

/* After that: whether the image can still be restored. */
bool undo_check_image(const Image* image, Error* error);

/* Puts back what is left to put back, and removes the stage. */
void undo_leave(const char* stage);

#endif
