/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_STATE_H
#define JCRAC_STATE_H

#include "commands.h"

/* The directory of --hibernate. Its image descends from the one that is served. */
typedef struct {
    char* path;             /* NULL without that option */
    char* origin;           /* the label that names the served image, as NAME=VALUE */
    char* generation;       /* NULL until there is a state */
} State;

/* Creates the directory if need be, and locks it until this process ends. */
bool state_open(State* state, const char* path, const Image* image, const Request* request);

/* Whether the directory has a newer state than at the last call. */
bool state_has_advanced(State* state);

#endif
