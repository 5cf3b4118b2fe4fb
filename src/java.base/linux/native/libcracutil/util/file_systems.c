/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/file_systems.h"

/* The kernel's headers lack these. */
#define GFS2_MAGIC   0x01161970
#define LUSTRE_MAGIC 0x0BD00BD0
#define GPFS_MAGIC   0x47504653

static const uint32_t NETWORK_TYPES[] = {
    NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC,  SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC, AFS_FS_MAGIC, AFS_SUPER_MAGIC,
    V9FS_MAGIC,      OCFS2_SUPER_MAGIC, GFS2_MAGIC,       LUSTRE_MAGIC,     GPFS_MAGIC,
};

char* parent_path(const char* path) {
    OWNED char* copy = copy_text(path);
    return copy_text(dirname(copy));
}

bool is_in_memory(const char* path) {
    struct statfs status;
    if (statfs(path, &status) == 0) {
        return status.f_type == TMPFS_MAGIC || status.f_type == RAMFS_MAGIC;
    }
    if (errno != ENOENT) {
        return false;
    }
    OWNED char* parent = parent_path(path);
    return is_in_memory(parent);
}

/* Rootless containers have their layers there. Any other FUSE may be a bucket or a shared folder. */
static bool is_fuse_overlay(int fd) {
    struct stat status;
    SCOPED(FILE)* mounts = fstat(fd, &status) == 0 ? fopen("/proc/self/mountinfo", "re") : NULL;
    if (mounts == NULL) {
        return false;
    }
    bool found = false;
    OWNED char* line = NULL;
    for (size_t capacity = 0; !found && getline(&line, &capacity, mounts) > 0;) {
        unsigned high, low;
        if (sscanf(line, "%*d %*d %u:%u", &high, &low) == 2 && makedev(high, low) == status.st_dev) {
            found = strstr(line, " - fuse.fuse-overlayfs ") != NULL;
        }
    }
    return found;
}

bool is_on_network(int fd) {
    struct statfs status;
    if (fstatfs(fd, &status) != 0) {
        return false;
    }
    for (size_t i = 0; i < COUNT(NETWORK_TYPES); i++) {
        if ((uint32_t) status.f_type == NETWORK_TYPES[i]) {
            return true;
        }
    }
    return status.f_type == FUSE_SUPER_MAGIC && !is_fuse_overlay(fd);
}

static int remove_entry(const char* path, const struct stat* status, int type, struct FTW* place) {
    remove(path);
    return 0;
}

void remove_tree(const char* root) {
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
