/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_REREADS_H
#define JCRAC_REREADS_H

#include "image/manifest.h"
#include "inputs/inputs.h"
#include "util/message.h"

/* The inputs of a tool's warm-up without those that a restored run has read again, by its report. No run compares
 * those. */
Inputs rereads_strike_out(const Inputs* inputs, const Manifest* manifest, const Message* report);

#endif
