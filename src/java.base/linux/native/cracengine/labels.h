/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LABELS_H
#define CRAC_LABELS_H

#include "cracimage.h"
#include "message.h"

/* Stores the labels and the metrics of a checkpoint's request. */
void labels_describe(Manifest* manifest, const Message* request);

/* Whether the image has each label that a restore command requires. */
bool labels_check(const Manifest* manifest, const Message* command);

#endif
