/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LOCALE_AND_ZONE_H
#define CRAC_LOCALE_AND_ZONE_H

#include <stdint.h>

#include "inputs/inputs.h"

/* What a JVM that started in this process would find. The caller frees each text. */

/* Of the variables that choose the locale. While it stays the same, no locale has to be loaded. */
uint64_t locale_source_digest(const Inputs* inputs);

/* The locales for display and for formats, with a space between them. */
char* locale_of_process(void);
char* encoding_of_process(void);

/* The id of the time zone, or some other text if it has none. */
char* zone_of_process(void);

/* The digests of such texts, which are equal if those mean the same. */
uint64_t locale_digest(const Inputs* inputs, const char* locales);
uint64_t zone_digest(const Inputs* inputs, const char* zone);

#endif
