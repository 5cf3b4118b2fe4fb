/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LISTENERS_H
#define CRAC_LISTENERS_H

#include <stdbool.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "restore/plan.h"
#include "util/error.h"
#include "util/message.h"

/* Where a copy listens. */
typedef struct {
    const Manifest* manifest;
    CracListen plan;
} Listeners;

/* Where the last entry of CRaCListen for a port leads. */
int listeners_target_of(const char* moves, int from, int unmoved);

/*
 * Reads CRaCListen, and moves the inherited sockets out of the way of the JVM's
 * descriptors. Refuses an entry or a socket that no listener of the image would get.
 */
bool listeners_plan(Listeners* listeners, RestorePlan* restore, Error* error);

/* Gives those sockets their numbers back, for a normal start. Returns the first number after them. */
int listeners_give_back(const Message* message);

/* The port that the application had asked for, when it got this one. */
int listeners_asked_port(const Listeners* listeners, int port);

#endif
