/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "command_line.h"
#include "commands.h"
#include "image/unpacked_cache.h"
#include "util/cleanup.h"
#include "util/error.h"

static void print_entry(const CacheEntry* entry) {
    char used[32];
    strftime(used, sizeof(used), "%F %T UTC", gmtime(&entry->used.tv_sec));
    printf("%9.1f MiB  last used %s  %s\n", in_mib(entry->allocated), used, entry->name);
}

static bool list_or_clear(const char* directory, bool clears, Error* error) {
    SCOPED(UnpackedCache) unpacked = NO_CACHE;
    SCOPED(CacheEntries) entries = { 0 };
    if (!cache_open(&unpacked, directory, false, error) || !cache_list(&unpacked, &entries, error)) {
        return false;
    }
    uint64_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        if (!clears) {
            print_entry(&entries.items[i]);
        } else if (!cache_remove(&unpacked, entries.items[i].name, error)) {
            return false;
        }
        total += entries.items[i].allocated;
    }
    printf(clears ? "Removed %.1f MiB from %s\n" : "%.1f MiB in %s\n", in_mib(total), unpacked.path);
    return true;
}

static bool cache(Invocation* invocation, Error* error) {
    if (!take_options(invocation, NULL, error)) {
        return false;
    }
    const char* verb = *invocation->words != NULL ? *invocation->words++ : "";
    if (strcmp(verb, "list") != 0 && strcmp(verb, "clear") != 0) {
        return fail_as(error, ERROR_USAGE, "cache needs list or clear");
    }
    const char* directory;
    if (!take_optional_directory(invocation, &directory, error)) {
        return false;
    }
    return list_or_clear(directory, strcmp(verb, "clear") == 0, error);
}

const Command CACHE_COMMAND = {
    .name = "cache",
    .run = cache,
    .help = "  cache list|clear [DIRECTORY]\n"
            "      Show or remove what restores of packed images have kept unpacked.\n",
};
