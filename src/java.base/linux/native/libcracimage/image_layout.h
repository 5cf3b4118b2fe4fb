/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_LAYOUT_H
#define CRAC_IMAGE_LAYOUT_H

/* The names that an image takes in its directory. All others there are the user's. */
#define MANIFEST_NAME     "crac-manifest"
#define GENERATION_PREFIX "crac-generation-"

/* Entry-point scripts look for core*.img to learn whether there is an image. */
#define SIGNPOST_NAME "core-crac.img"

/* There while the pause engine holds a JVM on the directory. */
#define RESUME_SOCKET_NAME "crac-resume"

/* Within a generation: the proof that it is ours, created first and removed last. */
#define MARKER_NAME "crac-marker"

#define WORKING_SET_NAME "crac-working-set"

/* The content of the temporary files that the image carries. */
#define CARRIED_NAME "crac-carried"

/* The memfd that stands for a deleted file, where its directory cannot be written to. */
#define DELETED_MEMFD_NAME "crac-deleted"

/* The parts that hold memory, and what their names end with when they are packed. */
#define PAGES_PATTERN "pages-[0-9]*.img"
#define PACKED_SUFFIX ".packed"

/* Names the descriptor on which a JVM that jcrac trains says that it is ready. */
#define TRAINER_VARIABLE "JDK_CRAC_TRAINER"

#endif
