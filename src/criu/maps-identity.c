/* SPDX-License-Identifier: GPL-2.0-only */

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "types.h"
#include "maps-identity.h"
#include "util.h"

bool maps_show_file_as(int fd, dev_t dev, unsigned long ino)
{
	cleanup_file FILE *maps = NULL;
	unsigned long start = 0, shown_ino;
	unsigned int dev_major, dev_minor;
	void *probe;

	probe = mmap(NULL, PAGE_SIZE, PROT_NONE, MAP_PRIVATE, fd, 0);
	if (probe == MAP_FAILED)
		return false;

	maps = fopen_proc(PROC_SELF, "maps");
	while (maps && start != (unsigned long)probe)
		if (fscanf(maps, "%lx-%*x %*s %*x %x:%x %lu%*[^\n]", &start, &dev_major, &dev_minor, &shown_ino) != 4)
			break;

	munmap(probe, PAGE_SIZE);
	return start == (unsigned long)probe && makedev(dev_major, dev_minor) == dev && shown_ino == ino;
}
