/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LAZY_PAGES_H
#define CRAC_LAZY_PAGES_H

#include <stdbool.h>

#include "restorer/extents.h"
#include "util/error.h"

/*
 * Gives the helper's page server a userfaultfd and the lazy extents, and waits until it has unpacked all others.
 * The socket's number then stands for the userfaultfd.
 */
bool lazy_pages_hand_over(int socket, const Extents* extents, Error* error);

#endif
