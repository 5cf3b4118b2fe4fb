/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <time.h>

#include "commands.h"

static void print_entry(const CacheEntry* entry) {
    char used[32];
    strftime(used, sizeof(used), "%F %T UTC", gmtime(&entry->used.tv_sec));
    printf("%9.1f MiB  last used %s  %s\n", in_mib(entry->allocated), used, entry->name);
}

bool cache(Image* place, const Request* request) {
    UnpackedCache unpacked;
    CacheEntry* entries;
    size_t count;
    if (!cache_open(&unpacked, place->directory, false) || !cache_list(&unpacked, &entries, &count)) {
        return false;
    }
    uint64_t total = 0;
    for (const CacheEntry* entry = entries; entry < entries + count; entry++) {
        if (!request->clear) {
            print_entry(entry);
        } else if (!cache_remove(&unpacked, entry->name)) {
            return false;
        }
        total += entry->allocated;
    }
    printf(request->clear ? "Removed %.1f MiB from %s\n" : "%.1f MiB in %s\n", in_mib(total), unpacked.path);
    return true;
}
