/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SPANS_H
#define CRAC_SPANS_H

#include "cracimage.h"

/* Reads CRIU's pagemap of the JVM, and notes which file has its memory and where each kind lies in it. */
bool spans_describe(Manifest* manifest, int generation);

#endif
