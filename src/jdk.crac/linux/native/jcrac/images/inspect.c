/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "command_line.h"
#include "commands.h"
#include "cracimage.h"
#include "host/guards.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/signature.h"
#include "image/working_set.h"
#include "images/input_listing.h"
#include "images/opening.h"
#include "images/secrets.h"
#include "images/sizes.h"
#include "inputs/inputs.h"
#include "inputs/tool_options.h"
#include "json.h"
#include "pages/codec.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

static const char* created(const Manifest* manifest) {
    static char text[64];
    const struct tm* time = gmtime(&(time_t){ (time_t) manifest->created });
    return time != NULL && strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", time) > 0 ? text : "unknown";
}

static void print_row(const char* kind, const Size* size) {
    printf("%-10s %10.1f %10.1f %10.1f %10.1f %10.1f\n", kind, in_mib(size_memory(size)), in_mib(size->zero),
           in_mib(size->raw), in_mib(size->compressed), in_mib(size->stored));
}

static void print_text(const Manifest* manifest, const Sizes* sizes, uint64_t working_set) {
    printf("Made by:      %s, as process %" PRIu64 ", at %s\n", manifest->jdk, manifest->pid, created(manifest));
    printf("Format:       version %" PRIu64 ", %s\n", manifest->version, manifest->generation);
    printf("On disk:      %.1f MiB\n", in_mib(sizes->on_disk));
    if (sizes->codec != CODEC_NONE) {
        printf("Packed:       %s, in chunks of %" PRIu32 " KiB\n", codec_name(sizes->codec), sizes->chunk_size >> 10);
    } else {
        printf("Packed:       no\n");
    }
    if (working_set > 0) {
        printf("Trained:      a working set of %.1f MiB\n", in_mib(working_set));
    } else {
        printf("Trained:      no\n");
    }
    printf("Privileges:   %s\n", manifest->keep_pids ? "root, because it keeps its pids" : "none");
    printf("Machine:      %s, pages of %" PRIu32 " KiB\n", manifest_architecture(manifest), PAGE_BYTES >> 10);
    printf("CPU features: %s\n",
           *manifest->cpu_features != '\0' ? manifest->cpu_features : "none beyond the architecture's");
    if (manifest->tool != NULL) {
        printf("Tool:         %s\n", manifest->tool);
    }
    for (const ProvedOptions* each = manifest->proved; each < manifest->proved + manifest->proved_count; each++) {
        OWNED char* words = tool_options_show(each->pattern);
        printf("Proved for:  %s%s\n", words, each->on_terminal ? "" : ", but not on a terminal");
    }
    for (const Listener* each = manifest->listeners; each < manifest->listeners + manifest->listener_count; each++) {
        printf("Listens on:   %s port %" PRIu64 " of %s%s\n", each->kind, each->port, each->address,
               each->asked != each->port ? format_text(", moved from %" PRIu64, each->asked) : "");
    }
    for (size_t i = 0; i < manifest->label_count; i++) {
        printf("Label:        %s=%s\n", manifest->labels[i].name, manifest->labels[i].value);
    }
    for (size_t i = 0; i < manifest->metric_count; i++) {
        printf("Metric:       %s=%s\n", manifest->metrics[i].name, manifest->metrics[i].value);
    }

    if (manifest->variable_count > 0) {
        printf("Variables:    it holds the values of %s\n", variables_in(manifest, false));
    }
    printf("\n%-10s %10s %10s %10s %10s %10s\n", "MiB", "memory", "zero", "raw", "compressed", "stored");
    for (size_t i = 0; i < KIND_COUNT; i++) {
        print_row(KINDS[i], &sizes->kinds[i]);
    }
    print_row("total", &sizes->total);

    printf("\nFiles that it needs:\n");
    for (size_t i = 0; i < manifest->need_count; i++) {
        printf("  %s\n", manifest->needs[i].path);
    }
    const char* title = "\nData that must be unchanged:\n";
    for (const Guard* guard = manifest->guards; guard < manifest->guards + manifest->guard_count; guard++) {
        if (guard_is_strict(guard->mode)) {
            printf("%s  %s\n", title, guard->path);
            title = "";
        }
    }
    for (size_t i = 0; i < manifest->carried_count; i++) {
        printf("%s  %s\n", i == 0 ? "\nTemporary files that it carries:\n" : "", manifest->carried[i].path);
    }
}

static void print_string(const char* before, const char* text) {
    printf("%s%s", before, json_quoted(text));
}

/* The value of a metric is a number. */
static void print_labels(const char* name, const Label* labels, size_t count, bool quoted) {
    printf(",\n  \"%s\": {", name);
    for (size_t i = 0; i < count; i++) {
        printf("%s%s: %s", i > 0 ? ", " : "", json_quoted(labels[i].name),
               quoted ? json_quoted(labels[i].value) : labels[i].value);
    }
    putchar('}');
}

static void print_member(const char* kind, const Size* size, const char* after) {
    printf("    \"%s\": {\"memory\": %" PRIu64 ", \"zero\": %" PRIu64 ", \"raw\": %" PRIu64 ", \"compressed\": %" PRIu64
           ", \"stored\": %" PRIu64 "}%s\n",
           kind, size_memory(size), size->zero, size->raw, size->compressed, size->stored, after);
}

static void print_json(const Manifest* manifest, const Sizes* sizes, uint64_t working_set, const Inputs* inputs) {
    printf(",\n  \"format\": %" PRIu64, manifest->version);
    print_string(",\n  \"generation\": ", manifest->generation);
    print_string(",\n  \"jdk\": ", manifest->jdk);
    print_string(",\n  \"created\": ", created(manifest));
    print_string(",\n  \"architecture\": ", manifest_architecture(manifest));
    print_string(",\n  \"cpuFeatures\": ", manifest->cpu_features);
    print_string(",\n  \"compression\": ", codec_name(sizes->codec));
    printf(",\n  \"chunkSize\": %" PRIu32 ",\n  \"pid\": %" PRIu64 ",\n  \"keepsPids\": %s,\n  \"onDisk\": %" PRIu64
           ",\n  \"workingSet\": %" PRIu64 ",\n  \"sizes\": {\n",
           sizes->chunk_size, manifest->pid, manifest->keep_pids ? "true" : "false", sizes->on_disk, working_set);
    for (size_t i = 0; i < KIND_COUNT; i++) {
        print_member(KINDS[i], &sizes->kinds[i], ",");
    }
    print_member("total", &sizes->total, "");
    printf("  },\n  \"needs\": [");
    for (size_t i = 0; i < manifest->need_count; i++) {
        print_string(i > 0 ? ",\n    {\"path\": " : "\n    {\"path\": ", manifest->needs[i].path);
        printf(", \"size\": %" PRIu64 "}", manifest->needs[i].size);
    }
    printf("\n  ],\n  \"guards\": [");
    for (size_t i = 0; i < manifest->guard_count; i++) {
        print_string(i > 0 ? ",\n    {\"path\": " : "\n    {\"path\": ", manifest->guards[i].path);
        printf(", \"mode\": \"%s\"}", manifest->guards[i].mode);
    }
    printf("\n  ],\n  \"carries\": [");
    for (size_t i = 0; i < manifest->carried_count; i++) {
        print_string(i > 0 ? ",\n    {\"path\": " : "\n    {\"path\": ", manifest->carried[i].path);
        printf(", \"kind\": \"%s\", \"size\": %" PRIu64 "}", manifest->carried[i].kind, manifest->carried[i].size);
    }
    printf("\n  ],\n  \"listeners\": [");
    for (const Listener* each = manifest->listeners; each < manifest->listeners + manifest->listener_count; each++) {
        printf("%s\n    {\"protocol\": \"%s\", \"address\": %s, \"port\": %" PRIu64 ", \"askedPort\": %" PRIu64 "}",
               each > manifest->listeners ? "," : "", each->kind, json_quoted(each->address), each->port, each->asked);
    }
    printf("\n  ],\n  \"tool\": %s", manifest->tool != NULL ? json_quoted(manifest->tool) : "null");
    printf(",\n  \"variables\": [");
    for (size_t i = 0; i < manifest->variable_count; i++) {
        printf("%s%s", i > 0 ? ", " : "", json_quoted(manifest->variables[i].name));
    }
    putchar(']');
    input_listing_print_json(inputs, manifest);
    print_labels("labels", manifest->labels, manifest->label_count, true);
    print_labels("metrics", manifest->metrics, manifest->metric_count, false);
    printf("\n}\n");
}

static char* claimed_signer(const Image* image) {
    if (manifest_find_part(image_stored_manifest(image), SIGNATURE_NAME) == NULL) {
        return NULL;
    }
    int fd = openat(image_generation(image), SIGNATURE_NAME, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    SCOPED(PageSource)* signature = plain_source(fd, SIGNATURE_NAME, IGNORE_ERROR);
    return signature != NULL ? signature_claimant(signature) : NULL;
}

/* All that can be said without a key. */
static void print_protection(const Image* image, bool json) {
    const Manifest* stored = image_stored_manifest(image);
    OWNED char* signer = claimed_signer(image);
    OWNED char* names = copy_text("");
    for (size_t i = 0; i < stored->recipient_count; i++) {
        append_text(&names, "%s%s", i > 0 ? ", " : "",
                    json ? json_quoted(stored->recipients[i].name) : stored->recipients[i].name);
    }
    if (json) {
        printf("{\n  \"sealedFor\": [%s],\n  \"signedBy\": %s", names, signer != NULL ? json_quoted(signer) : "null");
    } else {
        printf("Sealed:       %s%s\n", *names != '\0' ? "for " : "no", names);
        printf("Signed:       %s\n",
               signer != NULL ? format_text("by %s, it says; verify --trust checks that", signer) : "no");
    }
}

static bool show(const Image* image, bool json, Error* error) {
    if (image_is_locked(image)) {
        print_protection(image, json);
        printf(json ? "\n}\n" : "With --key, the rest is shown.\n");
        return true;
    }
    Sizes sizes;
    SCOPED(WorkingSet) set = { 0 };
    SCOPED(Inputs) inputs = { 0 };
    if (!sizes_measure(image, &sizes, error) || !working_set_read(&set, image, error)
        || !inputs_read(&inputs, image, error)) {
        return false;
    }
    print_protection(image, json);
    if (json) {
        print_json(image_manifest(image), &sizes, working_set_bytes(&set), &inputs);
    } else {
        print_text(image_manifest(image), &sizes, working_set_bytes(&set));
        input_listing_print(&inputs, image_manifest(image));
    }
    return true;
}

static bool inspect(Invocation* invocation, Error* error) {
    const char* directory;
    const char* key_file = NULL;
    const Option options[] = { SWITCH_OPTION("json", &invocation->wants_json), TEXT_OPTION("key", &key_file),
                               END_OF_OPTIONS };
    if (!take_options(invocation, options, error) || !take_image(invocation, &directory, error)) {
        return false;
    }
    SCOPED(Image)* image = open_with_keys(directory, NULL, key_file, error);
    if (image == NULL || !check_key_is_needed(image, key_file, error)) {
        return false;
    }
    return show(image, invocation->wants_json, error);
}

const Command INSPECT_COMMAND = {
    .name = "inspect",
    .run = inspect,
    .help = "  inspect [--json] IMAGE\n"
            "      Show who made the image, what it needs and has read, and what its size is made of.\n",
};
