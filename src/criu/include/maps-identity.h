/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_MAPS_IDENTITY_H__
#define __CR_MAPS_IDENTITY_H__

#include <stdbool.h>
#include <sys/types.h>

/*
 * Whether /proc/<pid>/maps shows this device and inode for a mapping of @fd.
 * On overlayfs and btrfs they need not be those that fstat() gives.
 */
extern bool maps_show_file_as(int fd, dev_t dev, unsigned long ino);

#endif /* __CR_MAPS_IDENTITY_H__ */
