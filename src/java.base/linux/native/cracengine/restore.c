/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cached_parts.h"
#include "code.h"
#include "cracimage.h"
#include "criu.h"
#include "fallback.h"
#include "labels.h"
#include "libc_layout.h"
#include "listeners.h"
#include "memory_check.h"
#include "opening.h"
#include "pages.h"
#include "prefetch.h"
#include "provide.h"
#include "restore.h"
#include "resume.h"
#include "settings.h"
#include "supervisor.h"

/* Exits if they are wrong. Some have their defaults in the image. */
static Options parse_options(const Message* message, const Manifest* manifest) {
    Options options = options_default();
    options.direct_map = manifest->direct_map;
    options.verify = manifest->verify;
    bool ok = options_parse(&options, "");
    const char* list;
    for (size_t i = 0; ok && (list = message_next_option(message, "-XX:CRaCEngineOptions=", &i)) != NULL; ) {
        ok = options_parse(&options, list);
    }
    if (!ok) {
        fprintf(stderr, "Error: %s\n", problem_text());
        exit(1);
    }
    return options;
}

static bool check_cpu(const Manifest* manifest, const Message* message) {
    const char* how = message_last_option(message, "-XX:CheckCPUFeatures=", "compatible");
    if (message_last_option(message, "-XX:+ShowCPUFeatures", NULL) != NULL) {
        cpu_features_print(manifest->cpu_features);
    }
    return strcmp(how, "skip") == 0
        || cpu_features_check(manifest->cpu_features, manifest->version, strcmp(how, "exact") == 0);
}

/* One bit for each, from signal 1 up. */
static uint64_t ignored_signals(void) {
    uint64_t mask = 0;
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction action;
        mask |= (uint64_t) (sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN) << (signal - 1);
    }
    return mask;
}

/* For -Xlog:crac. */
static void stamp_time(Message* message, CracKey key) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    message_add(message, key, "%ld%09ld", now.tv_sec, now.tv_nsec);
}

/* The JVM is in a read from its channel, which starts again when it is restored. */
static bool provide_message(int channel, Message* message) {
    stamp_time(message, CRAC_KEY_UNPACKED);
    int fd = memfd_create("message", 0);
    if (fd < 0 || !message_write(message, fd) || lseek(fd, 0, SEEK_SET) != 0) {
        return system_problem("cannot pass the command to the JVM");
    }
    return move_descriptor(fd, channel);
}

static Laziness choose_laziness(const Manifest* manifest, const CachedParts* cached, const Options* options, const Message* message) {
    /* Once the JVM runs, a failed download or an altered page can only end it. */
    bool must_know_first = manifest->access != NULL && message_last(message, CRAC_KEY_FALLBACK_PROGRAM, NULL) != NULL;
    bool wanted = cached->lacks_memory && !must_know_first && options->lazy && options->direct_map && !manifest->keep_pids;
    return wanted ? probe_laziness() : LAZY_NOTHING;
}

/* CRIU insists on the image's working directory, even if the JVM is about to leave it. */
static bool replace_missing_directory(Manifest* manifest, Handover* handover) {
    if (manifest->cwd == NULL || !settings_take_directory(manifest, handover->message) || access(manifest->cwd, R_OK | X_OK) == 0) {
        return true;
    }
    int root = handover_descriptor(handover, CRAC_KEY_CLOSE, open("/", O_RDONLY | O_DIRECTORY));
    strings_add(&handover->arguments, "--inherit-fd=fd[%d]:%s", root, manifest->cwd + 1);
    manifest->cwd = NULL;
    return root >= 0;
}

/* The descriptors that jcrac has passed, or -1. */
typedef struct {
    int trainer, serve, release;
} Passed;

/* A tool would have given its result by then. In the other cases no JVM hears of it, or all is read anyway. */
static bool may_check_later(const Manifest* manifest, const Options* options) {
    return manifest->tool == NULL && !manifest->keep_pids && !options->dry_run && options->direct_map;
}

static int take_passed(const char* variable) {
    int fd = getenv(variable) != NULL ? atoi(getenv(variable)) : -1;
    unsetenv(variable);
    return fd;
}

static bool pass_on(Handover* handover, CracKey key, int fd) {
    return fd < 0 || handover_descriptor(handover, key, fd) >= 0;
}

/* Returns only with a problem. */
static void run_criu(Manifest* manifest, const Options* options, int image, Passed passed, Message* message) {
    bool trains = passed.trainer >= 0;
    Handover handover = { .floor = (int) manifest->free_fd, .message = message };
    /* As a JVM does when it starts. The image may have descriptors above the soft limit. */
    raise_descriptor_limit();
    Listeners listeners;
    if (!listeners_plan(&listeners, manifest, &handover) || !replace_missing_directory(manifest, &handover)) {
        return;
    }
    /* The JVM releases the generation once it runs. */
    int generation = handover_descriptor(&handover, CRAC_KEY_CLOSE, image);
    int directory = generation >= 0 ? opening_directory_for_criu(&handover, generation, manifest) : -1;
    WorkingSet set = { 0 };
    if (directory < 0 || (!trains && !working_set_read(&set, generation, manifest))) {
        return;
    }
    Options uncached = { .cache_bytes = 0 };
    CachedParts cached = cached_parts_find(&handover, generation, manifest, !trains ? options : &uncached);
    /* The JVM has to be this process to reap a helper. */
    if (!manifest->keep_pids) {
        prefetch_from_disk(&handover, generation, manifest, &cached, &set);
        cached_parts_complete(&cached, &handover, generation, manifest, options);
    }
    if (!pass_on(&handover, CRAC_KEY_TRAINER, passed.trainer) || !pass_on(&handover, CRAC_KEY_SERVE, passed.serve)
            || !pass_on(&handover, CRAC_KEY_CLOSE, passed.release)) {
        return;
    }
    /* Training sees which pages are touched by those that get cached. */
    if (!trains && !memory_check(&handover, generation, manifest, options, may_check_later(manifest, options))) {
        return;
    }
    if ((manifest->access != NULL && !pages_provide_small_parts(&handover, generation, manifest))
            || !provide_files(&handover, generation, manifest, options)) {
        return;
    }
    stamp_time(message, CRAC_KEY_CHECKED);

    Laziness laziness = !trains ? choose_laziness(manifest, &cached, options, message) : LAZY_NOTHING;
    bool has_pages = !trains
        ? pages_unpack(&handover, generation, manifest, &cached, &set, &laziness)
          && prefetch_into_jvm(&handover, &set, laziness == LAZY_NOTHING)
        : pages_provide_uncached(&handover, generation, manifest);
    int ranges = has_pages ? handover_descriptor(&handover, CRAC_KEY_CLOSE, criu_restore_ranges(manifest, options->direct_map, laziness))
                           : -1;
    settings_spell_for(manifest, message);
    message_add(message, CRAC_KEY_TRIAL, "%s", options->dry_run ? "true" : "false");
    message_add(message, CRAC_KEY_SUPERVISED, "%s", manifest->keep_pids ? "true" : "false");
    if (ranges < 0 || !provide_sockets(manifest, options, &listeners, message)
            || !provide_message((int) manifest->channel, message)) {
        return;
    }
    opening_end(manifest);

    Strings command = criu_command("restore", options, manifest, directory, ranges);
    for (size_t i = 0; i < handover.arguments.count; i++) {
        strings_add(&command, "%s", handover.arguments.items[i]);
    }
    if (manifest->keep_pids) {
        supervise(&command, options, (pid_t) manifest->pid);
        return;
    }
    strings_add(&command, "--on-failure=%s", engine_path());
    strings_add(&command, "--on-failure-arg=%d", (int) manifest->channel);
    if (options->log_level == NULL) {
        strings_add(&command, "--log-file=/dev/null");
    }
    if (manifest->brk_unused) {
        strings_add(&command, "--brk-unused");
    }
    if (libc_add_layout(&command) && platform_prepare(manifest->cpu_features)) {
        criu_exec(&command, options);
    }
}

/* Whatever is opened next must not end up as the JVM's stdio. */
static void fill_stdio(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) {
            exit(1);
        }
    }
}

void restore(int command) {
    Message message = { 0 };
    message_read(&message, command);
    close(command);
    fill_stdio();
    Passed passed = { take_passed(CRAC_TRAINER_VARIABLE), take_passed(CRAC_SERVE_VARIABLE), take_passed(CRAC_RELEASE_VARIABLE) };
    int keeper = take_passed(CRAC_KEEPER_VARIABLE);
    if (keeper > 0) {
        message_add(&message, CRAC_KEY_HELPER, "%d", keeper);
        message_add(&message, CRAC_KEY_KEEPER, "%d", keeper);
    }
    message_add(&message, CRAC_KEY_IGNORED_SIGNALS, "%" PRIx64, ignored_signals());
    mode_t mask = umask(0);
    umask(mask);
    message_add(&message, CRAC_KEY_UMASK, "%o", mask);
    if (getenv(CRAC_UNDO_VARIABLE) != NULL) {
        message_add(&message, CRAC_KEY_UNDO, "%s", getenv(CRAC_UNDO_VARIABLE));
        unsetenv(CRAC_UNDO_VARIABLE);
    }
    for (char** variable = environ; *variable != NULL; variable++) {
        if (strncmp(*variable, CRAC_STORE_VARIABLES, strlen(CRAC_STORE_VARIABLES)) != 0) {
            message_add(&message, CRAC_KEY_ENV, "%s", *variable);
        }
    }

    const char* directory = message_last(&message, CRAC_KEY_DIRECTORY, "");
    Manifest manifest = { 0 };
    Options options = parse_options(&message, &manifest);
    options_print_idle(&options);
    if (options.help != NULL) {
        options_print_help(options.help);
        exit(0);
    } else if (options.trust.count == 0) {
        resume_held_jvm(directory, &message);
    }
    message_add(&message, CRAC_KEY_OUTCOME, "%s", crac_outcome_name(CRAC_OUTCOME_RESTORED));
    message_add(&message, CRAC_KEY_VERSION, "%d", CRAC_PROTOCOL_VERSION);

    int image = opening_image(directory, &options, &manifest, &message);
    options = parse_options(&message, &manifest);
    if (passed.trainer < 0 && manifest.access == NULL && is_on_network(image) && !manifest_is_packed(&manifest)) {
        options.direct_map = false;
    }
    if (image >= 0 && manifest_check_machine(&manifest) && check_cpu(&manifest, &message)
               && labels_check(&manifest, &message) && code_check_class_path(&manifest, &message)
               && (!options.dry_run || manifest.version > 1 || problem("its JVM is too old for the engine option dry_run"))
               && (options.verify ? image_verify(image, &manifest) : manifest.access != NULL || image_verify_small_parts(image, &manifest))) {
        message_add(&message, CRAC_KEY_ORIGIN, "%s", realpath(directory, NULL) ?: "");
        run_criu(&manifest, &options, image, passed, &message);
        fail_or_start_normally(&message, true);
    }
    close(passed.serve);
    close(passed.release);
    fail_or_start_normally(&message, false);
}

void restore_came_back(int command) {
    Message message = { 0 };
    message_read(&message, command);
    problem("%s", message_last(&message, CRAC_KEY_CAUSE, problem_text()));
    fail_or_start_normally(&message, true);
}
