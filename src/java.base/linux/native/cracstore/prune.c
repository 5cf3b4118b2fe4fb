/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/*
 * A push writes a generation's marker first, and a later push writes it again when it finds the generation replaced.
 * So a marker that is younger than all other objects gives the time of the replacement, by the store's own clock.
 */

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "image/image_layout.h"
#include "listing.h"
#include "place.h"
#include "prune.h"
#include "request.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/parallel.h"

/* For so long, restores may still be reading a replaced generation, and a push may still publish another. */
#define GRACE_SECONDS 3600

typedef struct {
    const Place* place;
    const StoredGeneration* generation;
    atomic_bool keeps_versions;
} Removal;

static bool remove_file(size_t number, void* context, Error* error) {
    Removal* removal = context;
    OWNED char* name = format_text("%s/%s", removal->generation->name, removal->generation->files[number].file);
    Request request = { .method = "DELETE", .name = name };
    bool ok = request_send(&request, removal->place, error);
    free(request.answer.bytes);
    if (request.answer.has_delete_marker) {
        removal->keeps_versions = true;
    }
    return ok || request.answer.status == 404;
}

static bool remove_generation(Removal* removal, Error* error) {
    return parallel_run_on(PARALLEL_REQUESTS, removal->generation->count, remove_file, removal, error);
}

static bool mark_replaced(const Place* place, const StoredGeneration* generation, Error* error) {
    OWNED char* name = format_text("%s/" MARKER_NAME, generation->name);
    Request request = { .method = "PUT", .name = name, .body = "" };
    bool ok = request_send(&request, place, error);
    free(request.answer.bytes);
    return ok;
}

typedef struct {
    time_t marker, others;
} LastWrites;

static LastWrites last_writes(const StoredGeneration* generation) {
    LastWrites last = { 0 };
    for (const StoredFile* file = generation->files; file < generation->files + generation->count; file++) {
        if (strcmp(file->file, MARKER_NAME) == 0) {
            last.marker = file->modified;
        } else {
            last.others = MAX(last.others, file->modified);
        }
    }
    return last;
}

static bool prune_one(const Place* place, const StoredGeneration* generation, const char* previous, time_t now,
                      Error* error) {
    LastWrites last = last_writes(generation);
    if (last.marker <= last.others || strcmp(generation->name, previous) == 0) {
        return mark_replaced(place, generation, error);
    }
    if (last.marker < now - GRACE_SECONDS) {
        return remove_generation(&(Removal){ .place = place, .generation = generation }, error);
    }
    return true;
}

bool prune_old(const Place* place, const Listing* listing, const char* published, const char* previous, Error* error) {
    const StoredGeneration* newest = listing_find(listing, published);
    time_t now = newest != NULL ? last_writes(newest).others : 0;
    /* One that cannot be removed must not keep the others. */
    bool ok = true;
    for (size_t i = 0; i < listing->count; i++) {
        const StoredGeneration* generation = &listing->generations[i];
        if (generation != newest && !prune_one(place, generation, previous ?: "", now, error)) {
            ok = false;
        }
    }
    return ok;
}

static bool is_plain(const StoredGeneration* generation) {
    bool has_content = false;
    for (const StoredFile* file = generation->files; file < generation->files + generation->count; file++) {
        if (strcmp(strrchr(file->file, '.') ?: "", SEALED_SUFFIX) == 0) {
            return false;
        }
        /* A sealed image has these two as well, and its push may have come no further. */
        if (strcmp(file->file, MARKER_NAME) != 0 && strcmp(file->file, SIGNATURE_NAME) != 0) {
            has_content = true;
        }
    }
    return has_content;
}

bool prune_plain(const Place* place, Listing* listing, Error* error) {
    bool ok = true;
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        Removal removal = { .place = place, .generation = &listing->generations[i] };
        if (!is_plain(removal.generation)) {
            listing->generations[kept++] = *removal.generation;
            continue;
        }
        if (!remove_generation(&removal, error)) {
            ok = false;
        } else if (removal.keeps_versions) {
            fprintf(stderr,
                    "Warning: the bucket keeps versions, so %s%s/ can still be read, and is not sealed. "
                    "Delete its versions.\n",
                    place->prefix, removal.generation->name);
        }
        StoredGeneration_cleanup(&listing->generations[i]);
    }
    listing->count = kept;
    return ok;
}
