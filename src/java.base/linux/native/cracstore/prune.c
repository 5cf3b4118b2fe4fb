/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "request.h"
#include "store_commands.h"
#include "xml.h"

/* A younger generation may belong to a push that has not finished. */
#define GRACE_SECONDS 3600

typedef struct {
    char* name;             /* without the image's prefix */
    time_t modified;
} Object;

typedef struct {
    const Place* place;
    Object* objects;
    size_t count;
    Object next;
    char* token;            /* for the next page, or NULL */
} Listing;

static void note_element(const char* name, const char* text, void* context) {
    Listing* listing = context;
    size_t skipped = strlen(listing->place->prefix);
    struct tm fields = { 0 };
    if (strcmp(name, "Key") == 0 && strncmp(text, listing->place->prefix, skipped) == 0
            && strncmp(text + skipped, GENERATION_PREFIX, strlen(GENERATION_PREFIX)) == 0 && strchr(text + skipped, '/') != NULL) {
        listing->next.name = format_text("%s", text + skipped);
    } else if (strcmp(name, "LastModified") == 0 && strptime(text, "%Y-%m-%dT%H:%M:%S", &fields) != NULL) {
        listing->next.modified = timegm(&fields);
    } else if (strcmp(name, "NextContinuationToken") == 0 && *text != '\0') {
        listing->token = escaped(text);
    } else if (strcmp(name, "Contents") == 0) {
        if (listing->next.name != NULL && listing->next.modified != 0) {
            *APPEND(listing->objects, listing->count) = listing->next;
        }
        listing->next = (Object) { 0 };
    }
}

/* A page has at most 1,000 keys, and may have none although more follow. */
static bool list(Listing* listing) {
    const char* query = format_text("list-type=2&prefix=%s", escaped(format_text("%s" GENERATION_PREFIX, listing->place->prefix)));
    bool ok;
    do {
        const char* token = listing->token;
        Request request = { .method = "GET", .query = token != NULL ? format_text("continuation-token=%s&%s", token, query) : query };
        listing->token = NULL;
        ok = request_send(&request, listing->place)
          && ((xml_read(request.bytes, request.length, note_element, listing) && (token == NULL || strcmp(token, listing->token ?: "") != 0))
              || problem("the store's list of objects is damaged"));
        free(request.bytes);
    } while (ok && listing->token != NULL);
    return ok;
}

static bool is_of(const Object* object, const char* generation) {
    size_t length = strcspn(generation, "/");
    return strncmp(object->name, generation, length) == 0 && object->name[length] == '/';
}

/* By the store's own clock. */
static time_t last_change(const Listing* listing, const char* generation) {
    time_t last = 0;
    for (const Object* object = listing->objects; object < listing->objects + listing->count; object++) {
        last = is_of(object, generation) && object->modified > last ? object->modified : last;
    }
    return last;
}

static bool remove_object(size_t number, void* context) {
    const Listing* old = context;
    Request request = { .method = "DELETE", .name = old->objects[number].name };
    bool ok = request_send(&request, old->place) || request.status == 404;
    free(request.bytes);
    return ok;
}

bool prune(const Place* place, const char* published, const char* previous) {
    Listing all = { .place = place }, old = all;
    if (!list(&all)) {
        return false;
    }
    time_t now = last_change(&all, published);
    bool is_old = false;
    for (const Object* object = all.objects; object < all.objects + all.count; object++) {
        if (object == all.objects || !is_of(object - 1, object->name)) {
            is_old = !is_of(object, published) && !is_of(object, previous) && last_change(&all, object->name) < now - GRACE_SECONDS;
        }
        if (is_old) {
            *APPEND(old.objects, old.count) = *object;
        }
    }
    return parallel_run_on(PARALLEL_REQUESTS, old.count, remove_object, &old);
}
