/* SPDX-License-Identifier: GPL-2.0-only */

#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "types.h"
#include "cr_options.h"
#include "kerndat.h"
#include "log.h"
#include "memfd.h"
#include "restorer-area.h"

unsigned long restorer_area_floor(void)
{
	unsigned long random = 0;

	if (opts.new_pids && getrandom(&random, sizeof(random), GRND_NONBLOCK) < 0)
		pr_pwarn("Can't choose a random place for the restorer");

	return kdat.mmap_min_addr + round_down(random % (kdat.task_size / 4), PAGE_SIZE);
}

void *mmap_restorer_area(void *addr, size_t len, int prot, int flags)
{
	void *mem = MAP_FAILED;
	int fd;

	if (!opts.new_pids)
		return mmap(addr, len, prot, flags | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	fd = memfd_create(RESTORER_MEMFD, 0);
	if (fd < 0)
		return MAP_FAILED;
	if (!ftruncate(fd, len))
		mem = mmap(addr, len, prot, flags | MAP_SHARED, fd, 0);
	close(fd);
	return mem;
}
