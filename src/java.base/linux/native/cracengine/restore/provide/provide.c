/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "host/carried.h"
#include "host/file_locks.h"
#include "host/guards.h"
#include "image/manifest.h"
#include "options.h"
#include "recipes/listeners.h"
#include "recipes/recipe.h"
#include "restore/check/known_host.h"
#include "restore/check/settings.h"
#include "restore/plan.h"
#include "restore/provide/leftovers.h"
#include "restore/provide/own_files.h"
#include "restore/provide/provide.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/path_set.h"
#include "util/strings_list.h"

/* From here on, no other copy removes the temporary files. */
static bool take_leases(const Image* image, bool carry, Error* error) {
    const Manifest* manifest = image_manifest(image);
    for (const Descriptor* lease = manifest->descriptors; lease < manifest->descriptors + manifest->descriptor_count;
         lease++) {
        const char* directory = recipe_lease_directory(lease->recipe);
        bool failed;
        /* If that fails, what belongs into the directory has the say. */
        if (directory != NULL && carry) {
            carried_make_directory(image, directory);
        }
        if (directory != NULL && !move_descriptor(recipe_open(lease->recipe, NULL, &failed, error), lease->fd, error)) {
            return false;
        }
    }
    return true;
}

static bool check_and_put_back(RestorePlan* plan, const Options* options, Strings* warnings, Error* error) {
    const Image* image = plan->image;
    const Manifest* manifest = image_manifest(image);
    if (!take_leases(image, options->carry, error) || !own_files_place(plan, options->carry, error)) {
        return false;
    }
    SCOPED(PathSet) absent = { 0 };
    long absent_count = 0;
    if (options->carry) {
        absent_count = carried_survey(image, &absent, error);
    }
    if (absent_count < 0) {
        return false;
    }
    const char* plain =
        image_is_sealed(image) && !options->carry_to_disk ? carried_first_on_disk(manifest, &absent) : NULL;
    if (plain != NULL) {
        return fail(
            error,
            "it is sealed, and would put its temporary file %s back on a disk, unencrypted; mount a tmpfs there, "
            "or allow that with -XX:CRaCEngineOptions=carry_to_disk",
            plain);
    }
    if (!known_host_check(image, &absent, options, error)) {
        return false;
    }
    /* Old files must not be put back into a store that has moved on. */
    bool changes_files = absent_count > 0 || manifest->own_count > 0;
    if (changes_files && !guards_check(manifest, &absent, NULL, error)) {
        return false;
    }
    if (!options->carry) {
        return true;
    }
    if (!leftovers_set_aside(manifest, &absent, error)) {
        return false;
    }
    if (!carried_put_back(image, warnings, error)) {
        return false;
    }
    return own_files_give_mapped(plan, error);
}

static bool open_deleted_files(RestorePlan* plan, int* fds, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    for (size_t i = 0; i < manifest->carried_count; i++) {
        fds[i] = -1;
        if (!carried_is(&manifest->carried[i], "deleted")) {
            continue;
        }
        int fd = carried_open_deleted(plan->image, &manifest->carried[i], error);
        if (fd < 0) {
            return false;
        }
        /* The JVM closes these before it takes its locks, which closing them would release. */
        fds[i] = plan_give(plan, CRAC_KEY_CLOSE, fd, error);
        if (fds[i] < 0) {
            return false;
        }
    }
    for (const Remap* remap = manifest->remaps; remap < manifest->remaps + manifest->remap_count; remap++) {
        message_add(plan->message, CRAC_KEY_REMAP, CRAC_REMAP_FORMAT, remap->start, remap->end, (int) remap->protection,
                    remap->offset, fds[remap->carried]);
    }
    return true;
}

static bool take_locks(const Manifest* manifest, int fd, bool is_stand_in, Message* message, Error* error) {
    for (const Lock* lock = manifest->locks; lock < manifest->locks + manifest->lock_count; lock++) {
        if (lock->fd != fd) {
            continue;
        }
        if (is_stand_in) {
            return error_wrap(error, "cannot take the JVM's lock again: %s", error_text(error));
        }
        if (!file_lock_take(lock, fd, error)) {
            return false;
        }
        if (strcmp(lock->kind, "posix") == 0) {
            message_add(message, CRAC_KEY_LOCK, CRAC_LOCK_FORMAT "%s", fd, (int) lock->exclusive, (long) lock->start,
                        (long) lock->length, lock->path);
        }
    }
    return true;
}

static bool open_descriptors(const Manifest* manifest, const Ingredients* ingredients, bool sockets, Message* message,
                             Error* error) {
    /* The restore's own rules may close what is missing, and the class library reads those. */
    bool needs_all = settings_exit_on_failure(manifest, message)
                     && message_last_option(message, "-Djdk.crac.resource-policies=", NULL) == NULL;
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        const Descriptor* descriptor = &manifest->descriptors[i];
        bool failed;
        bool is_lease = recipe_lease_directory(descriptor->recipe) != NULL || own_files_is_lease(descriptor->recipe);
        if (is_lease || recipe_is_socket(descriptor->recipe) != sockets) {
            continue;
        }
        if (!move_descriptor(recipe_open(descriptor->recipe, ingredients, &failed, error), descriptor->fd, error)
            || !take_locks(manifest, descriptor->fd, failed, message, error)) {
            return false;
        }
        if (failed && needs_all && !recipe_is_optional(descriptor->recipe)) {
            return false;
        }
        if (failed) {
            message_add(message, CRAC_KEY_REOPEN_FAILURE, CRAC_NUMBERED_FORMAT "%s", descriptor->fd, error_text(error));
        }
    }
    return true;
}

/* A thread that was in a system call goes on with it even in a dry run, and would take a client from an inherited
 * socket. */
static bool drop_sockets(const Manifest* manifest, Error* error) {
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        const Descriptor* each = &manifest->descriptors[i];
        bool failed;
        if (recipe_is_socket(each->recipe)
            && !move_descriptor(recipe_open(RECIPE_CLOSED, NULL, &failed, error), each->fd, error)) {
            return false;
        }
    }
    return true;
}

static bool open_files(RestorePlan* plan, const Options* options, Strings* warnings, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    OWNED int* carried = allocate(manifest->carried_count * sizeof(int));
    Ingredients ingredients = { .carried = carried, .carried_count = manifest->carried_count };
    if (!check_and_put_back(plan, options, warnings, error) || !open_deleted_files(plan, carried, error)) {
        return false;
    }
    if (!open_descriptors(manifest, &ingredients, false, plan->message, error)) {
        return false;
    }
    /* The data is read under its locks, so no other process changes it between the check and the copy. */
    return guards_check(manifest, &(PathSet){ 0 }, warnings, error);
}

bool provide_files(RestorePlan* plan, const Options* options, Error* error) {
    Strings warnings = { 0 };
    bool is_provided = open_files(plan, options, &warnings, error);
    strings_warn(&warnings);
    return is_provided;
}

bool provide_sockets(RestorePlan* plan, const Options* options, const Listeners* listeners, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    Ingredients ingredients = { .listeners = listeners, .is_trial = options->dry_run };
    if (!open_descriptors(manifest, &ingredients, true, plan->message, error)) {
        return false;
    }
    if (!options->dry_run) {
        return true;
    }
    return drop_sockets(manifest, error);
}
