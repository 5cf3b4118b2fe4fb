/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LOCALE_AND_ZONE_H
#define CRAC_LOCALE_AND_ZONE_H

#include <stdint.h>

#include "host/host_libc.h"
#include "inputs/inputs.h"
#include "util/error.h"

#define ASCII_ENCODING "ANSI_X3.4-1968"

/* What a JVM that started in this process would find. The caller frees each text. */

/* Of the variables that choose the locale. While it stays the same, no locale has to be loaded. */
uint64_t locale_source_digest(const Inputs* inputs);

/* Fills in at least the encoding and the locales. */
bool locale_of_process(HostLibc* libc, const Inputs* inputs, Error* error);

/* The id of the time zone, or some other text if it has none. */
char* zone_of_process(void);

/* The digests of such texts, which are equal if those mean the same. The locales are for display and for formats, with
 * a space between them. */
uint64_t locale_digest(const Inputs* inputs, const char* locales);
uint64_t zone_digest(const Inputs* inputs, const char* zone);

#endif
