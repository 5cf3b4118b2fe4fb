/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLAN_H
#define CRAC_PLAN_H

#include <stdbool.h>
#include <stddef.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "image/first_pages.h"
#include "platform/laziness.h"
#include "util/error.h"
#include "util/message.h"

/*
 * What a back end needs to turn this process into the JVM.
 *
 * The descriptors that the manifest lists are open under their own numbers when the plan is complete.
 */

/* A descriptor that stands for a file. */
typedef struct {
    char* name;
    int fd;
} Substitute;

typedef struct {
    Image* image;
    Message* message; /* for the JVM */

    /* Further descriptors that survive. Each is named in the message, and lies above the JVM's own. */
    int floor;
    int* given;
    size_t given_count;

    int generation;    /* has the parts that lack a substitute, or is -1 */
    Substitute* parts; /* by their unpacked names */
    size_t part_count;
    Substitute* files; /* mapped files and directories, by the paths that the JVM had for them */
    size_t file_count;

    bool has_memory; /* whether the JVM's private memory can be had, which may be so before the plan is complete */
    bool maps_memory;
    Laziness laziness; /* which of that memory is not there yet */
    int page_server;   /* a socket to the one who brings it, or -1 */

    FirstPages first_pages; /* if the image is not cached */
    int first_pages_file;
    CracAdvice* advice; /* loads the working set */
    size_t advice_count, advice_taken;
    CracAdvice* late_advice; /* for when the helper has ended */
    size_t late_count;
} RestorePlan;

RestorePlan plan_for(Image* image, Message* message);

/* These take a descriptor over, and return its new number. They pass on -1, with errno as the error. */

/* Names it in the message, under the key. */
int plan_give(RestorePlan* plan, CracKey key, int fd, Error* error);
int plan_substitute_part(RestorePlan* plan, const char* name, int fd, Error* error);
int plan_substitute_file(RestorePlan* plan, const char* path, int fd, Error* error);
bool plan_has_substitute(const RestorePlan* plan, const char* path);

/* These open a part or a file, or what stands for it. They return -1 if they fail. */
int plan_open_part(const RestorePlan* plan, const char* name, Error* error);
int plan_open_file(const RestorePlan* plan, const char* path, int flags, Error* error);

/* The JVM is in a read from its channel, which starts again when it is restored. This puts the message there. */
bool plan_pass_message(const RestorePlan* plan, Error* error);

/* Gives a descriptor the number that the JVM knows, and lets it survive exec. Passes on the failure of a -1. */
bool move_descriptor(int from, int to, Error* error);

#endif
