/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_STORE_FILES_H
#define CRAC_STORE_FILES_H

#include <stdbool.h>
#include <sys/types.h>

#include "cracimage.h"
#include "options.h"
#include "util/error.h"

/* The descriptors by which lib/cracstore shares a download. crac_protocol.h describes them. */
typedef struct {
    int manifest, file, progress;
    int channel; /* the socket to that program */
} StoreFiles;

/* Starts that program as a child, which ends with this process unless it fills the cache. Returns its pid, or -1. */
pid_t store_files_start(StoreFiles* files, const char* url, const Options* options, Error* error);

/* Waits for it to send the others. */
bool store_files_await(StoreFiles* files, Error* error);

/* From one process to another. The second also takes the text of an error in their place. */
void store_files_send(const StoreFiles* files, int socket);
bool store_files_receive(StoreFiles* files, int socket, Error* error);

/* Takes them over. Returns NULL if it fails. */
Image* store_files_open(const StoreFiles* files, Error* error);

#endif
