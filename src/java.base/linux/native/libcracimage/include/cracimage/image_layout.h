/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_LAYOUT_H
#define CRAC_IMAGE_LAYOUT_H

/* The names that an image takes in its directory. All others there are the user's. */
#define MANIFEST_NAME     "crac-manifest"
#define GENERATION_PREFIX "crac-generation-"

/* Entry-point scripts look for core*.img to learn whether there is an image. */
#define SIGNPOST_NAME "core-crac.img"

/* Within a generation: the proof that it is ours, created first and removed last. */
#define MARKER_NAME "crac-marker"

#define WORKING_SET_NAME "crac-working-set"

/* The content of the temporary files that the image carries. */
#define CARRIED_NAME "crac-carried"

#define SIGNATURE_NAME "crac-signature"
/* What an encrypted part has after its name. The image's own manifest is one of them. */
#define SEALED_SUFFIX ".sealed"
/* The memfd that stands for a deleted file, where its directory cannot be written to. */
#define DELETED_MEMFD_NAME "crac-deleted"

#endif
