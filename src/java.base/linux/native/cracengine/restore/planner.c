/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cache/lookup.h"
#include "cache/variants.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/download.h"
#include "image/first_pages.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/working_set.h"
#include "options.h"
#include "platform/laziness.h"
#include "recipes/listeners.h"
#include "restore/callers_descriptors.h"
#include "restore/check/known_memory.h"
#include "restore/check/settings.h"
#include "restore/choice.h"
#include "restore/command.h"
#include "restore/helper/helper.h"
#include "restore/helper/jobs.h"
#include "restore/helper/read_ahead.h"
#include "restore/plan.h"
#include "restore/planner.h"
#include "restore/provide/cached_parts.h"
#include "restore/provide/parts.h"
#include "restore/provide/prefetch.h"
#include "restore/provide/provide.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"
#include "util/message.h"

#define SPARE_DESCRIPTORS 64

static bool is_training(const RestoreCommand* command) {
    return command->trainer >= 0;
}

/* Another host can remove a file from under its mapping. */
static bool may_map(const Image* image, const RestoreCommand* command, const Options* options) {
    bool maps_stored_file = image_is_direct(image) && !manifest_is_packed(image_manifest(image));
    if (maps_stored_file && !is_training(command) && is_on_network(image_generation(image))) {
        return false;
    }
    return options->direct_map;
}

static bool give_if_passed(RestorePlan* plan, CracKey key, int fd, Error* error) {
    if (fd < 0) {
        return true;
    }
    return plan_give(plan, key, fd, error) >= 0;
}

/* Moves all that is open out of the way of the JVM's descriptors. */
static bool make_room(RestorePlan* plan, const RestoreCommand* command, Helper* helper, Error* error) {
    /* Once there is a second thread, growing the table of descriptors waits for all cores. */
    close(fcntl(STDIN_FILENO, F_DUPFD, plan->floor + SPARE_DESCRIPTORS));
    image_raise_descriptors(plan->image, plan->floor);
    helper->socket = raise_descriptor(helper->socket, plan->floor);
    if (image_is_direct(plan->image)) {
        /* The JVM releases the generation once it runs. */
        plan->generation = plan_give(plan, CRAC_KEY_CLOSE, dup(image_generation(plan->image)), error);
        if (plan->generation < 0) {
            return false;
        }
    }
    if (!give_if_passed(plan, CRAC_KEY_TRAINER, command->trainer, error)) {
        return false;
    }
    if (!give_if_passed(plan, CRAC_KEY_SERVE, command->serve, error)) {
        return false;
    }
    return give_if_passed(plan, CRAC_KEY_CLOSE, command->release, error);
}

/* The dump has the image's working directory, even if the JVM is about to leave it. */
static bool replace_missing_directory(RestorePlan* plan, Error* error) {
    Manifest* manifest = image_edit_manifest(plan->image);
    if (manifest->cwd == NULL || !settings_take_directory(manifest, plan->message)
        || access(manifest->cwd, R_OK | X_OK) == 0) {
        return true;
    }
    OWNED char* missing = TAKE(manifest->cwd);
    return plan_substitute_file(plan, missing, open("/", O_RDONLY | O_DIRECTORY), error) >= 0;
}

/* These only save time, so nothing depends on them. */
static void order_background_jobs(const Planner* planner) {
    const RestorePlan* plan = planner->plan;
    const CachedParts* cached = &planner->cached;
    const WorkingSet* set = &planner->set;
    const Options* options = planner->options;
    Helper* helper = planner->helper;
    /* The JVM has to be this process to reap a helper. */
    if (image_manifest(plan->image)->keep_pids) {
        return;
    }
    if (planner->is_cold) {
        helper_order(helper, plan, JOB_READ_AHEAD);
    }
    if (set->count == 0 && choice_has_cache(plan->message) && image_is_direct(plan->image)
        && !manifest_is_packed(image_manifest(plan->image)) && access(image_directory(plan->image), W_OK) == 0) {
        helper_order(helper, plan, JOB_RECORD);
    }
    if (cached->lacks_any && !options->dry_run && faccessat(cached->cache.directory, ".", W_OK, 0) == 0) {
        helper_order(helper, plan, JOB_FILL_CACHE);
    }
}

static bool check_memory(const RestorePlan* plan, const Options* options, Helper* helper, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    SCOPED(UnknownMemory) unknown = { 0 };
    known_memory_list_unknown(&unknown, plan->image, options);
    /*
     * A tool would have given its result by then, and a cache could not start normally any more. In the other cases no
     * JVM hears of it, or all is read anyway.
     */
    bool may_wait = manifest->tool == NULL && !choice_has_cache(plan->message) && !manifest->keep_pids
                    && !options->dry_run && plan->maps_memory;
    if (unknown.count > 0 && may_wait && !unknown.has_damaged && helper_order(helper, plan, JOB_CHECK_MEMORY)) {
        return true;
    }
    return known_memory_open(&unknown, plan->image, error) && known_memory_check(&unknown, error);
}

static Laziness choose_laziness(const RestorePlan* plan, const CachedParts* cached, const Options* options) {
    if (!cached->lacks_memory || !options->lazy) {
        return LAZY_NOTHING;
    }
    /* All cores unpack a local image as soon as faults would bring its working set, unless they wait for a disk. */
    if (image_is_direct(plan->image) && !(first_pages_are_in(plan->image) && read_ahead_lacks_packed(plan->image))) {
        return LAZY_NOTHING;
    }
    /* Once the JVM runs, a failed download or an altered page can only end it. */
    bool must_know_first = message_last(plan->message, CRAC_KEY_FALLBACK_PROGRAM, NULL) != NULL;
    if (must_know_first || !plan->maps_memory || image_manifest(plan->image)->keep_pids) {
        return LAZY_NOTHING;
    }
    return probe_laziness(IGNORE_ERROR);
}

/* Tells a download that a failure would now end a copy that runs. */
static void tell_download(const Download* download) {
    if (download != NULL) {
        send(download->channel, &(Section){ 0, 0 }, sizeof(Section), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}

static bool provide_first_pages(Planner* planner, Error* error) {
    RestorePlan* plan = planner->plan;
    /* A check of the memory may have cached it meanwhile. */
    if (!planner->is_cold || !plan->maps_memory || !first_pages_stand_in(plan->image)
        || !read_ahead_is_needed(plan->image, &planner->cached, &planner->set)) {
        return true;
    }
    plan->first_pages_file = plan_give(plan, CRAC_KEY_CLOSE, memfd_create(FIRST_PAGES_NAME, 0), error);
    return plan->first_pages_file >= 0
           && first_pages_unpack(&plan->first_pages, plan->image, plan->first_pages_file, error);
}

static bool provide_memory(Planner* planner, Error* error) {
    RestorePlan* plan = planner->plan;
    /* Training sees which pages are touched by those that get cached, so nothing else reads them. */
    if (is_training(planner->command)) {
        return parts_provide_uncached(plan, error);
    }
    if (!parts_provide_memory(plan, &planner->cached, planner->helper, error) || !provide_first_pages(planner, error)) {
        return false;
    }
    prefetch_plan(plan, &planner->set);
    plan->has_memory = true;
    return true;
}

static bool begin_for_use(Planner* planner, Error* error) {
    RestorePlan* plan = planner->plan;
    if (!working_set_read(&planner->set, plan->image, error)) {
        return false;
    }
    planner->cached = cached_parts_find(plan->image, planner->options, plan->floor);
    planner->is_cold = planner->set.count > 0 && read_ahead_is_needed(plan->image, &planner->cached, &planner->set);
    plan->laziness = choose_laziness(plan, &planner->cached, planner->options);
    order_background_jobs(planner);
    if (!check_memory(plan, planner->options, planner->helper, error)) {
        return false;
    }
    return planner->cached.lacks_any || provide_memory(planner, error);
}

bool planner_begin(Planner* planner, Error* error) {
    RestorePlan* plan = planner->plan;
    OWNED char* origin = realpath(planner->command->place, NULL);
    message_add(plan->message, CRAC_KEY_ORIGIN, "%s", origin != NULL ? origin : "");
    message_add(plan->message, CRAC_KEY_TRIAL, "%s", planner->options->dry_run ? "true" : "false");
    plan->maps_memory = may_map(plan->image, planner->command, planner->options);
    /* As a JVM does when it starts. The image may have descriptors above the soft limit. */
    raise_descriptor_limit();
    if (!listeners_plan(&planner->listeners, plan, error) || !callers_descriptors_keep(plan, error)
        || !make_room(plan, planner->command, planner->helper, error) || !replace_missing_directory(plan, error)) {
        return false;
    }
    return is_training(planner->command) || begin_for_use(planner, error);
}

bool planner_complete(Planner* planner, Error* error) {
    RestorePlan* plan = planner->plan;
    bool criu_needs_files = image_manifest(plan->image)->keep_pids && !image_is_direct(plan->image);
    if ((criu_needs_files && !parts_provide_small(plan, error)) || !provide_files(plan, planner->options, error)) {
        return false;
    }
    command_stamp(planner->command, CRAC_KEY_CHECKED);
    if (!plan->has_memory && !provide_memory(planner, error)) {
        return false;
    }
    if (!helper_finish(planner->helper, plan, error)
        || !provide_sockets(plan, planner->options, &planner->listeners, error)) {
        return false;
    }
    if (choice_has_cache(plan->message) && !planner->options->dry_run) {
        OWNED char* variant = cache_variant_path(plan->message);
        /* A cache that is read-only counts nothing. */
        plan_give(plan, CRAC_KEY_PROBATION, variant_begin_use(variant), IGNORE_ERROR);
    }
    tell_download(image_download(plan->image));
    command_stamp(planner->command, CRAC_KEY_UNPACKED);
    return true;
}
