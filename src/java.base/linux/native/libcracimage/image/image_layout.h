/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_LAYOUT_H
#define CRAC_IMAGE_LAYOUT_H

#include "crac_protocol.h"

/* The names that an image takes in its directory. All others there are the user's. */
#define MANIFEST_NAME     CRAC_MANIFEST_NAME
#define GENERATION_PREFIX "crac-generation-"

#define SIGNPOST_NAME CRAC_SIGNPOST_NAME

/* Within a generation: the proof that it is ours, created first and removed last. */
#define MARKER_NAME "crac-marker"

#define PLAN_NAME "crac-plan"

#define WORKING_SET_NAME "crac-working-set"

#define FIRST_PAGES_NAME "crac-first-pages"

#define INPUTS_NAME "crac-inputs"

/* The content of the temporary files that the image carries. */
#define CARRIED_NAME "crac-carried"

#define SIGNATURE_NAME "crac-signature"
/* What an encrypted part has after its name. The image's own manifest is one of them. */
#define SEALED_SUFFIX ".sealed"
/* The memfd that stands for a deleted file, where its directory cannot be written to. */
#define DELETED_MEMFD_NAME "crac-deleted"

#endif
