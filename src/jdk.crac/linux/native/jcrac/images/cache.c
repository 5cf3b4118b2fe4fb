/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "build/own_warm_up.h"
#include "cache/variants.h"
#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "image/unpacked_cache.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_systems.h"
#include "util/message.h"

static void print_entry(const CacheEntry* entry) {
    char used[32];
    strftime(used, sizeof(used), "%F %T UTC", gmtime(&entry->used.tv_sec));
    printf("%9.1f MiB  last used %s  %s\n", in_mib(entry->allocated), used, entry->name);
}

static void print_variant(const Variant* variant, const char* root) {
    char made[32], expires[32];
    strftime(made, sizeof(made), "%F %T UTC", gmtime(&variant->created));
    strftime(expires, sizeof(expires), "%F %T UTC", gmtime(&variant->expires));
    printf("%9.1f MiB  %" PRIu64 " hit%s  %s  %s\n", in_mib(variant->bytes), variant->hits,
           variant->hits == 1 ? "" : "s", message_last(&variant->record, CRAC_KEY_MAIN, ""),
           variant->path + strlen(root) + 1);
    if (!variant_is_complete(variant)) {
        printf("               is being written, or its writer was killed\n");
        return;
    }
    printf("               made %s, since %s\n", made, message_last(&variant->record, CRAC_KEY_MISS, ""));
    if (variant->fault != NULL) {
        printf("               set aside: %s\n", variant->fault);
    } else {
        printf("               %s %s\n", variant->expires < time(NULL) ? "expired" : "expires", expires);
    }
}

/* Those of -XX:CRaCCache. Returns their bytes. */
static uint64_t list_or_clear_variants(const char* root, bool clears) {
    SCOPED(Variants) variants = variants_of_all(root);
    uint64_t total = 0;
    for (const Variant* variant = variants.items; variant < variants.items + variants.count; variant++) {
        if (clears) {
            remove_tree(variant->path);
        } else {
            print_variant(variant, root);
        }
        total += variant->bytes;
    }
    return total;
}

static bool list_or_clear(const char* directory, bool clears, Error* error) {
    SCOPED(UnpackedCache) unpacked = NO_CACHE;
    SCOPED(CacheEntries) entries = { 0 };
    if (!cache_open(&unpacked, directory, false, error) || !cache_list(&unpacked, &entries, error)) {
        return false;
    }
    uint64_t total = list_or_clear_variants(unpacked.path, clears);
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
    if (strcmp(verb, CRAC_WARM_UP_VERB) == 0) {
        exit(own_warm_up());
    }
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
            "      Show or remove the images of -XX:CRaCCache, or those that restores have kept unpacked.\n",
};
