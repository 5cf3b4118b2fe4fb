/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_STORE_DEADLINE_H
#define CRAC_STORE_DEADLINE_H

#include <stdbool.h>

#include "restore/helper/helper.h"

/* A store that is slow must not hold a start up. When the time is over the helper ends, and with it the download. */
void store_deadline_begin(const Helper* helper, int seconds);

/* Returns whether it had passed. */
bool store_deadline_end(void);

#endif
