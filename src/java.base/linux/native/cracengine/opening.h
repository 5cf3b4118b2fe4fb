/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OPENING_H
#define CRAC_OPENING_H

#include "handover.h"
#include "options.h"

/*
 * Opens the image of a restore, in a directory or in a store, and checks its signature and unseals it as the options say.
 * Returns its generation or -1. That of an image in a store is an empty directory.
 */
int opening_image(const char* place, const Options* options, Manifest* manifest, Message* message);

/* Tells a download that a failure would now end a copy that runs. */
void opening_end(const Manifest* manifest);

/* The directory that CRIU gets, or -1. If the parts must pass a check, CRIU finds no file in it. */
int opening_directory_for_criu(Handover* handover, int generation, const Manifest* manifest);

#endif
