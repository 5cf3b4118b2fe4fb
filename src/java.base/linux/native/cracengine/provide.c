/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cracimage.h"
#include "leftovers.h"
#include "own_files.h"
#include "provide.h"
#include "recipe.h"
#include "settings.h"

bool move_descriptor(int from, int to) {
    if (from < 0) {
        return false;
    }
    bool ok = (from == to ? fcntl(to, F_SETFD, 0) : dup2(from, to)) >= 0
           || system_problem("cannot open descriptor %d", to);
    if (from != to) {
        close(from);
    }
    return ok;
}

/* From here on, no other copy removes the temporary files. */
static bool take_leases(int generation, const Manifest* manifest, bool carry) {
    for (const Descriptor* lease = manifest->descriptors; lease < manifest->descriptors + manifest->descriptor_count; lease++) {
        const char* directory = recipe_lease_directory(lease->recipe);
        bool failed;
        /* If that fails, what belongs into the directory has the say. */
        if (directory != NULL && carry) {
            carried_make_directory(generation, directory);
        }
        if (directory != NULL && !move_descriptor(recipe_open(lease->recipe, NULL, &failed), lease->fd)) {
            return false;
        }
    }
    return true;
}

static bool check_and_put_back(Handover* handover, int generation, Manifest* manifest, const Options* options) {
    bool carry = options->carry;
    PathSet absent = { 0 };
    if (!take_leases(generation, manifest, carry) || !own_files_place(handover, generation, manifest, carry)) {
        return false;
    }
    long absent_count = carry ? carried_survey(generation, manifest, &absent) : 0;
    const char* plain = image_was_sealed(manifest) && !options->carry_to_disk ? carried_first_on_disk(manifest, &absent) : NULL;
    if (absent_count > 0 && plain != NULL) {
        return problem("it is sealed, and would put its temporary file %s back on a disk, unencrypted; mount a tmpfs there, "
                       "or allow that with -XX:CRaCEngineOptions=carry_to_disk", plain);
    }
    if (absent_count < 0 || !host_check(manifest, &absent, false)) {
        return false;
    }
    /* Old files must not be put back into a store that has moved on. */
    bool changes_files = absent_count > 0 || manifest->own_count > 0;
    if (changes_files && !guards_check(manifest, &absent, false)) {
        return false;
    } else if (!carry) {
        return true;
    }
    return leftovers_set_aside(manifest, &absent) && carried_put_back(generation, manifest) && own_files_give_mapped(handover, manifest);
}

static bool open_deleted_files(Handover* handover, int generation, const Manifest* manifest, int* fds) {
    for (size_t i = 0; i < manifest->carried_count; i++) {
        bool deleted = carried_is(&manifest->carried[i], "deleted");
        fds[i] = deleted ? carried_open_deleted(generation, manifest, &manifest->carried[i]) : -1;
        /* The JVM closes these before it takes its locks, which closing them would release. */
        if (deleted && (fds[i] < 0 || (fds[i] = handover_descriptor(handover, CRAC_KEY_CLOSE, fds[i])) < 0)) {
            return false;
        }
    }
    for (const Remap* remap = manifest->remaps; remap < manifest->remaps + manifest->remap_count; remap++) {
        message_add(handover->message, CRAC_KEY_REMAP, CRAC_REMAP_FORMAT,
                    remap->start, remap->end, (int) remap->protection, remap->offset, fds[remap->carried]);
    }
    return true;
}

static bool take_locks(const Manifest* manifest, int fd, bool is_stand_in, Message* message) {
    for (const Lock* lock = manifest->locks; lock < manifest->locks + manifest->lock_count; lock++) {
        if (lock->fd != fd) {
            continue;
        } else if (is_stand_in) {
            return problem("cannot take the JVM's lock again: %s", problem_text());
        } else if (!file_lock_take(lock, fd)) {
            return false;
        } else if (strcmp(lock->kind, "posix") == 0) {
            message_add(message, CRAC_KEY_LOCK, CRAC_LOCK_FORMAT "%s",
                        fd, (int) lock->exclusive, (long) lock->start, (long) lock->length, lock->path);
        }
    }
    return true;
}

static bool open_descriptors(const Manifest* manifest, const Ingredients* ingredients, bool sockets, Message* message) {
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
        if (!move_descriptor(recipe_open(descriptor->recipe, ingredients, &failed), descriptor->fd)
                || !take_locks(manifest, descriptor->fd, failed, message)) {
            return false;
        }
        if (failed && needs_all && !recipe_is_optional(descriptor->recipe)) {
            return false;
        } else if (failed) {
            message_add(message, CRAC_KEY_REOPEN_FAILURE, "%d %s", descriptor->fd, problem_text());
        }
    }
    return true;
}

/* A thread that was in a system call goes on with it even in a dry run, and would take a client from an inherited socket. */
static bool drop_sockets(const Manifest* manifest) {
    bool ok = true, failed;
    for (const Descriptor* each = manifest->descriptors; ok && each < manifest->descriptors + manifest->descriptor_count; each++) {
        ok = !recipe_is_socket(each->recipe) || move_descriptor(recipe_open(RECIPE_CLOSED, NULL, &failed), each->fd);
    }
    return ok;
}

bool provide_files(Handover* handover, int generation, Manifest* manifest, const Options* options) {
    int* carried = allocate(manifest->carried_count * sizeof(int));
    Ingredients ingredients = { .carried = carried, .carried_count = manifest->carried_count };
    /* The data is read under its locks, so no other process changes it between the check and the copy. */
    return check_and_put_back(handover, generation, manifest, options)
        && open_deleted_files(handover, generation, manifest, carried)
        && open_descriptors(manifest, &ingredients, false, handover->message)
        && guards_check(manifest, &(PathSet) { 0 }, true);
}

bool provide_sockets(const Manifest* manifest, const Options* options, const Listeners* listeners, Message* message) {
    Ingredients ingredients = { .listeners = listeners, .is_trial = options->dry_run };
    return open_descriptors(manifest, &ingredients, true, message) && (!options->dry_run || drop_sockets(manifest));
}
