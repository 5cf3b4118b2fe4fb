/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_UNDO_H
#define JCRAC_UNDO_H

#include <stdbool.h>

/* Puts back the files that a copy has changed while jcrac trained or proved its image. The class Undo has kept them. */

/* The copies that start from now on keep their files in a directory of that stage. */
bool undo_begin(const char* stage);

/* When they have ended. Does nothing if none has begun. */
bool undo_end(const char* stage);

/* Puts back what is left to put back, and removes the stage. */
void undo_leave(const char* stage);

#endif
