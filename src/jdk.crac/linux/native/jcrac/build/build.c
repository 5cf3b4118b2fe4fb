/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac build: the order of its steps. Whatever talks to a server is in the Java class ServerBuild. */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "build/application.h"
#include "build/application_natives.h"
#include "build/build_options.h"
#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "image/revision.h"
#include "images/input_listing.h"
#include "images/opening.h"
#include "images/packing.h"
#include "images/secrets.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "inputs/tool_options.h"
#include "java_part.h"
#include "jni.h"
#include "json.h"
#include "process/children.h"
#include "process/descendants.h"
#include "tool/proof.h"
#include "tool/sample.h"
#include "tool/tool_command.h"
#include "train/training.h"
#include "train/undo.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file_io.h"

typedef struct {
    const BuildOptions* options;
    const char* stage;
    bool has_made_directory;
    Sample sample; /* of a tool that is proved */
    Strings tool_command;
    int result; /* a descriptor for --json, or -1 */
    /* The rest is the working process's own. */
    Application application;
    jobject server; /* a ServerBuild, or NULL for a tool */
    Image* image;   /* the one in the stage */
    int64_t cold_millis, restore_millis;
} Build;

static bool has_image(const Build* build) {
    OWNED char* path = format_text("%s/" MANIFEST_NAME, build->stage);
    return access(path, F_OK) == 0;
}

static bool open_staged(Build* build, Error* error) {
    Image_cleanup(&build->image);
    build->image = image_open(build->stage, error);
    if (build->image == NULL) {
        return false;
    }
    build->application.image = image_manifest(build->image);
    return true;
}

static bool prepare_server(Build* build, Error* error) {
    const BuildOptions* options = build->options;
    if (!java_start(error) || !application_natives_register(&build->application, error)) {
        return false;
    }
    OWNED char* here = get_current_dir_name();
    OWNED char* requests = options->requests != NULL ? input_absolute_path(here ?: "/", options->requests) : NULL;
    build->server =
        java_new(error, JAVA_PACKAGE "ServerBuild", "([" JAVA_STRING JAVA_STRING "ZI)V", java_strings(&options->urls),
                 java_string(requests), options->warm != NULL, options->timeout_seconds);
    if (build->server == NULL || !java_call(error, build->server, "checkPortsAreFree", "()V")) {
        return false;
    }
    /* Some servers stop at the end of their input. */
    return application_give_input(&build->application, true, error);
}

static bool save_server(Build* build, Error* error) {
    Application* application = &build->application;
    if (!prepare_server(build, error) || !application_start_command(application, build->options->command, error)) {
        return false;
    }
    bool has_answered = java_call(error, build->server, "awaitAnswers", "()V");
    build->cold_millis = now_millis() - application->began;
    if (!has_answered) {
        /* The application may have taken the checkpoint by itself. */
        return has_image(build);
    }
    say("Warming up");
    if (!java_call(error, build->server, "warmUp", "(I)V", build->options->warm_seconds)) {
        return false;
    }
    return application_take_checkpoint(application, error);
}

static bool save_tool(Build* build, Error* error) {
    Application* application = &build->application;
    if (!build->options->no_trial && !sample_save(&build->sample, build->options->directory, error)) {
        return false;
    }
    SCOPED(Strings) command = tool_command_anchor(build->options->command);
    strings_add_all(&build->tool_command, strings_to_vector(&command));
    if (!application_start_command(application, command.items, error)) {
        return false;
    }
    int seconds = build->options->timeout_seconds;
    while (application_runs(application) && application->status < 0) {
        if (now_millis() - application->began >= seconds * INT64_C(1000)) {
            return fail(error, "the tool has not ended after %d seconds; --timeout gives more time", seconds);
        }
        usleep(2000);
    }
    if (!has_image(build)) {
        return fail_as(
            error, application->status != 0 ? ERROR_CRASHED : ERROR_REFUSED,
            "the command ended with status %d and no checkpoint; it must run a main class on this JDK, which "
            "returns or calls System.exit",
            application->status);
    }
    return true;
}

static bool save(Build* build, Error* error) {
    if (build->options->tool ? !save_tool(build, error) : !save_server(build, error)) {
        return false;
    }
    descendants_end();
    if (!open_staged(build, error)) {
        return false;
    }
    const Manifest* manifest = image_manifest(build->image);
    const char* first_run = manifest_find_label(manifest->metrics, manifest->metric_count, CRAC_COLD_RUN_METRIC);
    if (build->options->tool && first_run != NULL) {
        build->cold_millis = atoll(first_run);
    }
    return true;
}

/*
 * What a copy does first, such as to connect again, runs cold, and throws away code that was compiled without it.
 * An image of a copy has all that behind it. A callback may leave what is meant for one copy alone, such as a secret.
 */
static bool may_rehearse(const Build* build) {
    const BuildOptions* options = build->options;
    if (options->warm_seconds < 2 || build->application.variables.count == 0
        || image_manifest(build->image)->keep_pids) {
        return false;
    }
    SCOPED(Inputs) inputs = { 0 };
    return options->rehearse
           || (inputs_read(&inputs, build->image, IGNORE_ERROR)
               && inputs_find(&inputs, CRAC_INPUT_RESOURCES, NULL) == NULL);
}

static bool rehearse(Build* build, Error* error) {
    say("Rehearsing a restore");
    Application* application = &build->application;
    if (!application_start_successor(application, error)
        || !java_call(error, build->server, "rehearse", "(I)V", build->options->warm_seconds / 2)) {
        return false;
    }
    SCOPED(Error) refusal = { 0 };
    if (!application_repeat_checkpoint(application, &refusal)) {
        say("The first image stays, since that copy took no checkpoint:\n%s", error_text(&refusal));
    }
    descendants_end();
    return open_staged(build, error);
}

static bool start_exercise(void* server, Error* error) {
    return java_call(error, server, "startExercise", "()V");
}

static bool has_exercise_ended(void* server, int* status) {
    *status = java_get_int(server, "exerciseStatus");
    return *status >= 0;
}

static bool train(Build* build, Error* error) {
    say("Training");
    char* options[] = { "-XX:+CRaCExitOnRestoreFailure", NULL };
    Exercise exercise = { "the training", start_exercise, has_exercise_ended, build->server, build->application.log };
    uint64_t bytes;
    if (!training_run(build->image, build->stage, options, &exercise, &bytes, error)) {
        return false;
    }
    return open_staged(build, error);
}

static bool finish_tool(Build* build, Error* error) {
    Manifest* manifest = image_edit_manifest(build->image);
    size_t start_words = tool_command_measure(&build->tool_command, tool_options_count(manifest->proved[0].pattern));
    for (size_t i = 0; i < start_words; i++) {
        APPEND(manifest->command, manifest->command_count)->text = copy_text(build->tool_command.items[i]);
    }
    /* No run initializes those classes again. The proof finds the others. */
    APPEND(manifest->kept_hooks, manifest->kept_hook_count)->text = copy_text("<clinit>");
    if (build->options->no_trial) {
        return true;
    }
    Proof proof = {
        .image = build->image,
        .place = build->options->directory,
        .sample = &build->sample,
        .command = &build->tool_command,
        .start_words = MAX(start_words, 1),
        .timeout_seconds = build->options->timeout_seconds,
        .warm_up_status = build->application.status,
    };
    if (!proof_give(&proof, error)) {
        return false;
    }
    build->cold_millis = proof.normal_millis;
    build->restore_millis = proof.restored_millis;
    return open_staged(build, error);
}

static bool pack(Build* build, Error* error) {
    say("Packing");
    Revision revision = packing_revision(&build->options->packing);
    uint64_t allocated;
    if (!revision_publish(build->image, &revision, &allocated, error)) {
        return false;
    }
    return open_staged(build, error);
}

static bool restore_without_running(Application* application, Error* error) {
    if (!application_start_copy(application, "", false, error)) {
        return false;
    }
    if (!child_ended(application->child, true, &application->status) || application->status != 0) {
        return fail(error, "the image cannot be restored");
    }
    return true;
}

static bool prove(Build* build, bool may_run, Error* error) {
    Application* application = &build->application;
    if (may_run) {
        say("Trying two copies at once, and a later one");
        if (!java_call(error, build->server, "prove", "()V")) {
            return false;
        }
        build->restore_millis = java_get_int(build->server, "restoreMillis");
    } else if (build->restore_millis == 0) {
        say("Restoring it");
        if (!restore_without_running(application, error)) {
            return false;
        }
        build->restore_millis = now_millis() - application->began;
    }
    return application_end_copies(application, error) && undo_check_image(build->image, error);
}

static void report_libraries(const Image* image) {
    SCOPED(Inputs) inputs = { 0 };
    inputs_read(&inputs, image, IGNORE_ERROR);
    OWNED char* adapters = input_listing_names(&inputs, CRAC_INPUT_ADAPTER);
    if (*adapters != '\0') {
        say("These adapters renew their libraries in each copy: %s", adapters);
    }
    FOR_INPUTS(draw, inputs_of_kind(&inputs, CRAC_INPUT_DRAW)) {
        say("%s drew a random value or seeded a generator, and all copies share what it made",
            input_name(&inputs, draw));
    }
}

static void report(const Build* build, uint64_t allocated, bool has_run) {
    const Manifest* manifest = image_manifest(build->image);
    OWNED char* variables = variables_in(manifest, false);
    OWNED char* secrets = variables_in(manifest, true);
    if (*variables != '\0') {
        say("The image holds the values of these variables: %s", variables);
    }
    if (*secrets != '\0') {
        say("Of those, %s may be secret: export and push will refuse the image unless it is sealed", secrets);
    }
    say("Built %s: %.1f MiB. Cold start: %" PRId64 " ms. Restore: %" PRId64 " ms%s.", build->options->directory,
        in_mib(allocated), build->cold_millis, build->restore_millis, has_run ? "" : ", until its threads would run");
    OWNED char* image = json_quoted(build->options->directory);
    if (build->result >= 0) {
        dprintf(build->result,
                "{\"image\": %s, \"onDisk\": %" PRIu64 ", \"coldMillis\": %" PRId64 ", \"restoreMillis\": %" PRId64
                ", \"proved\": %s, \"holdsSecrets\": %s}\n",
                image, allocated, build->cold_millis, build->restore_millis, has_run ? "true" : "false",
                *secrets != '\0' ? "true" : "false");
    }
}

static bool run_steps(Build* build, Error* error) {
    const BuildOptions* options = build->options;
    if (!save(build, error)) {
        return false;
    }
    const bool has_trials = !options->tool && !options->no_trial;
    if (has_trials && guarded_file(image_manifest(build->image)) == NULL && may_rehearse(build)
        && !rehearse(build, error)) {
        return false;
    }
    const char* data = guarded_file(image_manifest(build->image));
    bool may_run = has_trials && data == NULL;
    if (has_trials && data != NULL) {
        say("Not training: a copy could change %s, and then no other would be restored", data);
    }
    if (options->tool && !finish_tool(build, error)) {
        return false;
    }
    bool has_run = may_run || (options->tool && !options->no_trial);
    if (may_run && !train(build, error)) {
        return false;
    }
    if (options->packing.is_chosen && !pack(build, error)) {
        return false;
    }
    if (!prove(build, may_run, error)) {
        return false;
    }
    report_libraries(build->image);
    uint64_t allocated;
    if (!revision_publish_in(build->image, options->directory, &allocated, error)) {
        return false;
    }
    report(build, allocated, has_run);
    return true;
}

static int work(const void* context) {
    Build build = *(const Build*) context;
    build.application = application_for(build.options, build.stage);
    SCOPED(Error) error = { 0 };
    if (run_steps(&build, &error)) {
        return 0;
    }
    fflush(stdout);
    application_show_output(&build.application);
    if (build.result >= 0) {
        dup2(build.result, STDOUT_FILENO);
        json_print_failure(&error);
    }
    return report_failure(build.options->directory, &error);
}

static void clean_up(const void* context) {
    const Build* build = context;
    undo_leave(build->stage);
    sample_remove(&build->sample);
    if (build->has_made_directory) {
        rmdir(build->options->directory);
    }
}

/* An earlier image stays in place until the new one has been restored. */
static bool build(Invocation* invocation, Error* error) {
    BuildOptions options;
    if (!build_options_take(&options, invocation, error)) {
        return false;
    }
    if (options.tool) {
        /* Their numbers are for the callers of each run. */
        close_from(STDERR_FILENO + 1);
    }
    Build build = { .options = &options, .has_made_directory = access(options.directory, F_OK) != 0 };
    if (!image_make_directory(options.directory, error)) {
        return false;
    }
    build.stage = undo_make_stage(options.directory, error);
    if (build.stage == NULL) {
        return false;
    }
    if (options.tool && !sample_prepare(&build.sample, error)) {
        clean_up(&build);
        return false;
    }
    /* All else that is printed goes to stderr then. */
    build.result = invocation->wants_json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    if (invocation->wants_json) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    exit(descendants_keep(work, clean_up, &build));
}

const Command BUILD_COMMAND = {
    .name = "build",
    .run = build,
    .help = "  build IMAGE --url URL... [--requests FILE] [--pack] -- COMMAND [ARGUMENTS]\n"
            "      Start a server, warm it up, take its image, and prove that with three copies.\n"
            "      Also: --warm COMMAND, --warm-seconds 60, --timeout 300, --no-trial,\n"
            "      --rehearse, --compression lz4|zstd, --verbose, --json.\n"
            "  build IMAGE --tool [--runs 1] [--method CLASS.METHOD] [--pack] -- COMMAND [ARGUMENTS]\n"
            "      Run a command-line tool, take its image where it would exit, and prove that.\n"
            "      Also: --timeout 300, --no-trial, --compression lz4|zstd, --verbose, --json.\n",
};
