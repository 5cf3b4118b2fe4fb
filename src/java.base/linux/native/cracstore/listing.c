/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "image/image_layout.h"
#include "listing.h"
#include "place.h"
#include "request.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "xml.h"

typedef struct {
    Listing* listing;
    const Place* place;
    const char* prefix; /* of the keys that count */
    char* key;          /* these two are of the entry that is being read */
    time_t modified;
    char* token; /* for the next page, or NULL */
} Reading;

static void Reading_cleanup(Reading* reading) {
    free(reading->key);
    free(reading->token);
}

void StoredGeneration_cleanup(StoredGeneration* generation) {
    for (size_t i = 0; i < generation->count; i++) {
        free(generation->files[i].file);
    }
    free(generation->files);
    free(generation->name);
}

void Listing_cleanup(Listing* listing) {
    for (size_t i = 0; i < listing->count; i++) {
        StoredGeneration_cleanup(&listing->generations[i]);
    }
    free(listing->generations);
}

StoredGeneration* listing_find(const Listing* listing, const char* name) {
    for (size_t i = 0; i < listing->count; i++) {
        if (strcmp(listing->generations[i].name, name) == 0) {
            return &listing->generations[i];
        }
    }
    return NULL;
}

static void add_entry(const Reading* reading) {
    if (reading->key == NULL || strncmp(reading->key, reading->prefix, strlen(reading->prefix)) != 0) {
        return;
    }
    char* file = reading->key + strlen(reading->place->prefix);
    char* name = strsep(&file, "/");
    /* What lies deeper belongs to another place. */
    if (file == NULL || strchr(file, '/') != NULL || reading->modified == 0) {
        return;
    }
    Listing* listing = reading->listing;
    StoredGeneration* generation = listing_find(listing, name);
    if (generation == NULL) {
        generation = APPEND(listing->generations, listing->count);
        generation->name = copy_text(name);
    }
    *APPEND(generation->files, generation->count) = (StoredFile){ copy_text(file), reading->modified };
}

static void note_element(const char* name, const char* text, void* context) {
    Reading* reading = context;
    struct tm fields = { 0 };
    if (strcmp(name, "Key") == 0) {
        free(reading->key);
        reading->key = copy_text(text);
    } else if (strcmp(name, "LastModified") == 0 && strptime(text, "%Y-%m-%dT%H:%M:%S", &fields) != NULL) {
        reading->modified = timegm(&fields);
    } else if (strcmp(name, "NextContinuationToken") == 0 && *text != '\0') {
        free(reading->token);
        reading->token = url_escape(text);
    } else if (strcmp(name, "Contents") == 0) {
        add_entry(reading);
        free(TAKE(reading->key));
        reading->modified = 0;
    }
}

static bool read_page(Reading* reading, Error* error) {
    OWNED char* token = reading->token;
    OWNED char* prefix = url_escape(reading->prefix);
    OWNED char* start = token != NULL ? format_text("continuation-token=%s&", token) : NULL;
    OWNED char* query = format_text("%slist-type=2&prefix=%s", start ?: "", prefix);
    Request request = { .method = "GET", .query = query };
    reading->token = NULL;
    bool has_come = request_send(&request, reading->place, error);
    OWNED char* page = request.answer.bytes;
    if (!has_come) {
        return false;
    }
    if (!xml_read(page, request.answer.length, note_element, reading)) {
        return fail_as(error, ERROR_DAMAGED, "the store's list of objects is damaged");
    }
    if (token != NULL && reading->token != NULL && strcmp(token, reading->token) == 0) {
        return fail(error, "the store's list of objects has no end");
    }
    return true;
}

bool listing_read(Listing* listing, const Place* place, Error* error) {
    OWNED char* prefix = format_text("%s" GENERATION_PREFIX, place->prefix);
    SCOPED(Reading) reading = { .listing = listing, .place = place, .prefix = prefix };
    *listing = (Listing){ 0 };
    /* A page has at most 1,000 keys, and may have none although more follow. */
    do {
        if (!read_page(&reading, error)) {
            return false;
        }
    } while (reading.token != NULL);
    return true;
}
