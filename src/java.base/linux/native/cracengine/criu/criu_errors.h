/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CRIU_ERRORS_H
#define CRAC_CRIU_ERRORS_H

#include <stdbool.h>

#include "util/error.h"

/* Makes the error out of the errors in CRIU's log. Only a cause that is not known here stays in CRIU's words. */
bool criu_explain(const char* log, Error* error);

#endif
