/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_COMMAND_H
#define CRAC_COMMAND_H

#include "crac_protocol.h"
#include "image/manifest.h"
#include "options.h"
#include "util/message.h"

/* A restore command, as this process finds it. */
typedef struct {
    Message message;   /* the launcher's description, with what only this process knows */
    const char* place; /* the image's directory or URL */
    /* The descriptors that jcrac has passed, or -1. */
    int trainer, serve, release;
} RestoreCommand;

/* Closes the descriptor, which has the launcher's message. */
void command_read(RestoreCommand* command, int fd);

/* Exits if they are wrong. Some have their defaults in the manifest. */
Options command_options(const RestoreCommand* command, const Manifest* manifest);

/* Notes the time under a key, for -Xlog:crac. */
void command_stamp(RestoreCommand* command, CracKey key);

#endif
