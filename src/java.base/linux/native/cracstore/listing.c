/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "listing.h"
#include "owned.h"
#include "request.h"
#include "url.h"
#include "xml.h"

typedef struct {
    Listing* listing;
    const Place* place;
    const char* prefix;     /* of the keys that count */
    char* key;              /* these two are of the entry that is being read */
    time_t modified;
    char* token;            /* for the next page, or NULL */
} Reading;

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
        generation->name = name;
    }
    *APPEND(generation->files, generation->count) = (StoredFile) { file, reading->modified };
}

static void note_element(const char* name, const char* text, void* context) {
    Reading* reading = context;
    struct tm fields = { 0 };
    if (strcmp(name, "Key") == 0) {
        reading->key = format_text("%s", text);
    } else if (strcmp(name, "LastModified") == 0 && strptime(text, "%Y-%m-%dT%H:%M:%S", &fields) != NULL) {
        reading->modified = timegm(&fields);
    } else if (strcmp(name, "NextContinuationToken") == 0 && *text != '\0') {
        reading->token = url_escape(text);
    } else if (strcmp(name, "Contents") == 0) {
        add_entry(reading);
        reading->key = NULL;
        reading->modified = 0;
    }
}

static bool read_page(Reading* reading) {
    OWNED char* token = reading->token;
    OWNED char* prefix = url_escape(reading->prefix);
    OWNED char* start = token != NULL ? format_text("continuation-token=%s&", token) : NULL;
    OWNED char* query = format_text("%slist-type=2&prefix=%s", start ?: "", prefix);
    Request request = { .method = "GET", .query = query };
    reading->token = NULL;
    bool has_come = request_send(&request, reading->place);
    OWNED char* page = request.answer.bytes;
    if (!has_come) {
        return false;
    }
    if (!xml_read(page, request.answer.length, note_element, reading)) {
        return problem("the store's list of objects is damaged");
    }
    if (token != NULL && reading->token != NULL && strcmp(token, reading->token) == 0) {
        return problem("the store's list of objects has no end");
    }
    return true;
}

bool listing_read(Listing* listing, const Place* place) {
    OWNED char* prefix = format_text("%s" GENERATION_PREFIX, place->prefix);
    Reading reading = { .listing = listing, .place = place, .prefix = prefix };
    *listing = (Listing) { 0 };
    /* A page has at most 1,000 keys, and may have none although more follow. */
    do {
        if (!read_page(&reading)) {
            return false;
        }
    } while (reading.token != NULL);
    return true;
}
