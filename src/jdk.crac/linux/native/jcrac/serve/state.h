/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_STATE_H
#define JCRAC_STATE_H

#include <stdbool.h>
#include <time.h>

#include "cracimage.h"
#include "serve/private_place.h"
#include "serve/serve_options.h"
#include "util/error.h"

/* The directory in which a copy hibernates. Its image descends from the one that is served. */
typedef struct {
    char* path;            /* NULL if each copy is fresh */
    char* origin;          /* the label that names the served image, as NAME=VALUE */
    char* generation;      /* NULL until there is a state */
    time_t saved;          /* when that was written */
    bool is_own;           /* whether a copy of this process wrote it */
    bool is_sealed;        /* whether the next state will be */
    bool has_sealed_image; /* whether the last one is */
    char* recipient;       /* the file of the public key for a private state, or NULL */
    PrivatePlace private;  /* zeroed under --hibernate */
} State;

/* Takes the directory of --hibernate, or else makes a private one, and locks it until this process ends. */
bool state_open(State* state, const Image* image, const ServeOptions* options, Error* error);

/* Before a copy starts from the served image, which may have been built again. */
void state_follow_image(State* state, const ServeOptions* options);

/* Whether the directory has a newer state than at the last call. */
bool state_has_advanced(State* state);

/* Removes a private directory, unless it is to be kept. */
void State_cleanup(State* state);

#endif
