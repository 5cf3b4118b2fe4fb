/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LOOKUP_H
#define CRAC_LOOKUP_H

#include <stdbool.h>

#include "cracimage.h"
#include "options.h"
#include "util/error.h"
#include "util/message.h"

/* The side of -XX:CRaCCache that a start meets before there is a JVM. All that it finds goes into the command. */

/* Adds the candidates, why there is none, or why the cache cannot be used. It creates nothing in a local one. */
void cache_look_up(Message* command, const Options* options);

/* Whether an image that has been opened, or NULL, is worth comparing. */
bool cache_accepts(Message* command, const Image* image, Error* error);

/* The local directory that counts the hits of the image that is being restored. The caller frees it. */
char* cache_variant_path(const Message* command);

/* What the VM is told for a normal start. */
Message cache_describe_miss(const Message* command);

#endif
