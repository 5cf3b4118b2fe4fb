/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROVIDE_H
#define CRAC_PROVIDE_H

#include "cracimage.h"
#include "handover.h"
#include "listeners.h"
#include "options.h"

/*
 * Checks the host's files, puts the temporary ones back, opens the descriptors that
 * the image leaves out, and takes their locks. A refusal leaves the JVM's data as it is.
 */
bool provide_files(Handover* handover, int generation, Manifest* manifest, const Options* options);

/* The sockets come last of all, so that no client connects to a restore that is then refused. */
bool provide_sockets(const Manifest* manifest, const Options* options, const Listeners* listeners, Message* message);

/* Gives a descriptor its number, and lets it survive exec. Passes on the failure of a -1. */
bool move_descriptor(int from, int to);

#endif
