/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "build/application.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "image/recorder.h"
#include "image/revision.h"
#include "image/working_set.h"
#include "inputs/inputs.h"
#include "inputs/tool_directory.h"
#include "inputs/tool_options.h"
#include "tool/outcome.h"
#include "tool/proof.h"
#include "tool/rereads.h"
#include "tool/sample.h"
#include "tool/tool_run.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/strings_list.h"

/* A normal run and a restored one. */
typedef struct {
    bool is_in_place; /* in the sample's own directory, and not in a copy */
    bool on_terminal;
    bool trains;
    /* The results */
    ToolRun normal, restored;
    Recorder recorder;
    char* difference; /* NULL if there is none */
} Trial;

/* What a proof changes in an image. */
typedef struct {
    Inputs inputs;
    WorkingSet working_set;
} Findings;

static void Trial_cleanup(Trial* trial) {
    ToolRun_cleanup(&trial->normal);
    ToolRun_cleanup(&trial->restored);
    free(trial->recorder.pages);
    free(trial->difference);
}

static void Findings_cleanup(Findings* findings) {
    Inputs_cleanup(&findings->inputs);
    WorkingSet_cleanup(&findings->working_set);
}

static bool is_of_warm_up(const Proof* proof) {
    return proof->warm_up_status >= 0;
}

static bool run_once(const Proof* proof, Trial* trial, ToolRun* run, Error* error) {
    const Sample* sample = proof->sample;
    run->directory = trial->is_in_place ? sample->directory : sample->copy;
    if (!trial->is_in_place && !sample_renew_copy(sample, error)) {
        return false;
    }
    SCOPED(Strings) command = { 0 };
    for (size_t i = 0; i < proof->command->count; i++) {
        const char* word = proof->command->items[i];
        *APPEND(command.items, command.count) =
            i < proof->start_words ? copy_text(word) : sample_move_paths(word, sample->directory, run->directory);
    }
    OWNED char* image = realpath(image_directory(proof->image), NULL);
    OWNED char* report = format_text("%s/.report", sample->folder);
    if (run == &trial->restored) {
        run->image = image;
        run->report_path = report;
        run->recorder = trial->trains ? &trial->recorder : NULL;
    }
    run->command = strings_to_vector(&command);
    run->left_out = proof->place;
    run->notes_writes = trial->is_in_place;
    run->input = sample->input;
    run->on_terminal = trial->on_terminal;
    run->timeout_seconds = proof->timeout_seconds;
    return tool_run(run, error);
}

static bool try_out(const Proof* proof, Trial* trial, Error* error) {
    trial->recorder.manifest = image_manifest(proof->image);
    if (!run_once(proof, trial, &trial->normal, error) || !run_once(proof, trial, &trial->restored, error)) {
        return false;
    }
    const char* cause = message_last(&trial->restored.report, CRAC_KEY_CAUSE, NULL);
    if (cause != NULL) {
        return fail(error, "the command has started normally, and %s", cause);
    }
    if (message_number(&trial->restored.report, CRAC_KEY_PID) < 0) {
        trial->difference = copy_text("the command has not started the JVM that the image is of");
        return true;
    }
    const Outcome *restored = &trial->restored.outcome, *normal = &trial->normal.outcome;
    OWNED char* any = outcome_find_difference(restored, normal, normal);
    if (any == NULL) {
        return true;
    }
    /* With a normal run on either side, a date that changes in between is seen to vary. */
    SCOPED(ToolRun) second = { 0 };
    if (!run_once(proof, trial, &second, error)) {
        return false;
    }
    trial->difference = outcome_find_difference(restored, normal, &second.outcome);
    return true;
}

static Inputs remaining_inputs(const Proof* proof, const Inputs* inputs, const Trial* trial) {
    const Message* report = is_of_warm_up(proof) ? &trial->restored.report : &(Message){ 0 };
    return rereads_strike_out(inputs, image_manifest(proof->image), report);
}

/* Why a trial in a copy of the sample says nothing about the runs that the image will serve, or NULL. */
static char* find_need_of_place(const Proof* proof, const Inputs* inputs, const Trial* trial) {
    const Manifest* manifest = image_manifest(proof->image);
    if (is_of_warm_up(proof) && trial->normal.outcome.status != proof->warm_up_status) {
        return copy_text("its sample does not work in another");
    }
    if (trial->difference == NULL) {
        return NULL;
    }
    SCOPED(Inputs) remaining = remaining_inputs(proof, inputs, trial);
    return tool_directory_tie(&remaining, manifest);
}

static char* find_pattern(const Proof* proof, const Trial* trial, const Inputs* inputs) {
    const Manifest* manifest = image_manifest(proof->image);
    const Message* report = &trial->restored.report;
    SCOPED(Strings) words = { 0 };
    const char* word;
    for (size_t i = 0; (word = message_next(report, CRAC_KEY_ARG, &i)) != NULL;) {
        *APPEND(words.items, words.count) = sample_move_paths(word, proof->sample->copy, proof->sample->directory);
    }
    int64_t leading = message_number(report, CRAC_KEY_LEADING_ARGS);
    if (leading < 0 || chdir(trial->restored.directory) != 0) {
        return tool_options_exactly(&words);
    }
    char* pattern = tool_options_pattern(&words, (size_t) leading, inputs, manifest->cwd);
    if (chdir(proof->sample->directory) != 0) {
        abort();
    }
    return pattern;
}

static void add_pattern(Manifest* manifest, char* pattern, bool on_terminal) {
    ProvedOptions* proved = manifest->proved;
    while (proved < manifest->proved + manifest->proved_count && strcmp(proved->pattern, pattern) != 0) {
        proved++;
    }
    if (proved == manifest->proved + manifest->proved_count) {
        proved = APPEND(manifest->proved, manifest->proved_count);
    }
    free(proved->pattern);
    *proved = (ProvedOptions){ on_terminal, pattern };
}

static bool is_found_anew(const char* part) {
    return strcmp(part, INPUTS_NAME) == 0 || revision_is_of_training(part);
}

static bool write_findings(const Image* image, const ImageWriter* writer, const void* context, Error* error) {
    Findings* findings = (Findings*) context;
    SCOPED_FD fd = image_create_part(writer, INPUTS_NAME, error);
    return fd >= 0 && inputs_write(&findings->inputs, fd, error)
           && revision_write_working_set(image, writer, &findings->working_set, error);
}

/* A tool that has kept a file of the warm-up may agree only because another one has the same content for now. */
static bool check_kept_files(const Manifest* manifest, const char* pattern, const Inputs* inputs, Error* error) {
    OWNED char* lost = tool_options_find_lost_input(manifest->proved[0].pattern, pattern, inputs, manifest->cwd);
    return lost == NULL
           || fail(error, "the tool has kept what it read from %s; give that argument too, or build another image",
                   lost);
}

static bool publish(const Proof* proof, Trial* trial, Findings* findings, bool on_terminal, Error* error) {
    OWNED char* pattern = find_pattern(proof, trial, &findings->inputs);
    Manifest* manifest = image_edit_manifest(proof->image);
    Revision revision = { 0 };
    if (is_of_warm_up(proof)) {
        while (manifest->proved_count > 0) {
            free(manifest->proved[--manifest->proved_count].pattern);
        }
        const char* adder;
        for (size_t i = 0; (adder = message_next(&trial->restored.report, CRAC_KEY_KEPT_HOOK, &i)) != NULL;) {
            APPEND(manifest->kept_hooks, manifest->kept_hook_count)->text = copy_text(adder);
        }
        findings->working_set = recorder_finish(&trial->recorder);
        trial->recorder.pages = NULL;
        revision = (Revision){ .replaces = is_found_anew, .write = write_findings, .context = findings };
    } else if (!check_kept_files(manifest, pattern, &findings->inputs, error)) {
        return false;
    }
    add_pattern(manifest, copy_text(pattern), on_terminal);
    uint64_t allocated;
    return revision_publish(proof->image, &revision, &allocated, error);
}

static bool agrees_on_terminal(const Proof* proof, bool is_in_place) {
    SCOPED(Trial) trial = { .is_in_place = is_in_place, .on_terminal = true };
    SCOPED(Error) error = { 0 };
    const char* difference = try_out(proof, &trial, &error) ? trial.difference : error_text(&error);
    if (difference != NULL) {
        say("A run on a terminal will be a normal one, since a restored one differs there: %s", difference);
    }
    return difference == NULL;
}

static bool conclude(Proof* proof, const Inputs* inputs, Trial* trial, const char* need_of_place, Error* error) {
    if (trial->difference != NULL) {
        return fail(error, "a restored run differs from a normal one: %s", trial->difference);
    }
    proof->normal_millis = trial->normal.millis;
    proof->restored_millis = trial->restored.millis;
    const Manifest* manifest = image_manifest(proof->image);
    SCOPED(Findings) findings = { .inputs = remaining_inputs(proof, inputs, trial) };
    OWNED char* tie = tool_directory_tie(&findings.inputs, manifest);
    /* A trial in place finds all of the warm-up's paths again. */
    if (tie == NULL && need_of_place != NULL) {
        tie = copy_text(need_of_place);
        inputs_add(&findings.inputs, CRAC_INPUT_DIRECTORY, tie, "", INPUT_PRESENT, INPUT_PRESENT);
    }
    if (tie != NULL) {
        say("A run outside %s will be a normal one, since %s", manifest->cwd, tie);
    }
    return publish(proof, trial, &findings, agrees_on_terminal(proof, trial->is_in_place), error);
}

bool proof_give(Proof* proof, Error* error) {
    SCOPED(Inputs) inputs = { 0 };
    if (!inputs_read(&inputs, proof->image, error)) {
        return false;
    }
    OWNED char* tie = is_of_warm_up(proof) ? NULL : tool_directory_tie(&inputs, image_manifest(proof->image));
    if (tie != NULL) {
        return fail(error, "a run in a copy could change %s, since %s; build another image for these options",
                    image_manifest(proof->image)->cwd, tie);
    }
    say("Comparing a restored run with a normal one, in a copy of %s", proof->sample->directory);
    SCOPED(Trial) elsewhere = { .trains = is_of_warm_up(proof) };
    if (!try_out(proof, &elsewhere, error)) {
        return false;
    }
    OWNED char* need_of_place = find_need_of_place(proof, &inputs, &elsewhere);
    if (need_of_place == NULL) {
        return conclude(proof, &inputs, &elsewhere, NULL, error);
    }
    say("Comparing them in that directory itself, since %s", need_of_place);
    SCOPED(Trial) in_place = { .is_in_place = true, .trains = is_of_warm_up(proof) };
    return try_out(proof, &in_place, error) && conclude(proof, &inputs, &in_place, need_of_place, error);
}
