/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_INPUT_LISTING_H
#define JCRAC_INPUT_LISTING_H

#include "image/manifest.h"
#include "inputs/inputs.h"

/* What jcrac inspect shows of an image's inputs. */

/* Those of one kind, with commas between them. */
char* input_listing_names(const Inputs* inputs, CracInput kind);

void input_listing_print(const Inputs* inputs, const Manifest* manifest);

/* As members of an object, each after a comma. */
void input_listing_print_json(const Inputs* inputs, const Manifest* manifest);

#endif
