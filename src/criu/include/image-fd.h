/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_IMAGE_FD_H__
#define __CR_IMAGE_FD_H__

/* --image-fd NAME=NUM: an image file that is not in the images directory. */
extern int image_fd_add(const char *arg);

/* --image-sink NUM: new image files are made in memory, and sent to that socket. */
extern int image_sink_set(const char *arg);

/* Opens the image from its descriptor if it has one, and else in @dfd. */
extern int image_fd_openat(int dfd, const char *name, int flags);

#endif /* __CR_IMAGE_FD_H__ */
