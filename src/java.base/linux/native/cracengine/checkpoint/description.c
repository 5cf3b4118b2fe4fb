/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "checkpoint/description.h"
#include "crac_cpu_features.h"
#include "crac_listen.h"
#include "crac_protocol.h"
#include "image/manifest.h"
#include "inputs/tool_options.h"
#include "options.h"
#include "platform/platform.h"
#include "recipes/listeners.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/strings_list.h"

static void add_all(const Message* request, CracKey key, Label** labels, size_t* count) {
    const char* field;
    for (size_t i = 0; (field = message_next(request, key, &i)) != NULL;) {
        char* value = copy_text(field);
        char* name = strsep(&value, "=");
        *APPEND(*labels, *count) = (Label){ name, copy_text(value) };
    }
}

static void add_labels(Manifest* manifest, const Message* request) {
    add_all(request, CRAC_KEY_LABEL, &manifest->labels, &manifest->label_count);
    add_all(request, CRAC_KEY_METRIC, &manifest->metrics, &manifest->metric_count);
}

static int source_of(const char* moves, int port) {
    const char* rest = moves;
    for (CracMove move; crac_listen_next(&rest, &move);) {
        if (listeners_target_of(moves, move.from, -1) == port) {
            return move.from;
        }
    }
    return port;
}

static void add_listeners(Manifest* manifest, const Message* request) {
    const char* field;
    for (size_t i = 0; (field = message_next(request, CRAC_KEY_LISTENER, &i)) != NULL;) {
        Listener* listener = APPEND(manifest->listeners, manifest->listener_count);
        int is_tcp = 0, is_chosen = 0, port = 0;
        sscanf(field, CRAC_LISTENER_FORMAT, &is_tcp, &is_chosen, &port);
        strcpy(listener->kind, is_tcp ? "tcp" : "udp");
        listener->chosen = (uint64_t) is_chosen;
        listener->port = (uint64_t) port;
        listener->address = copy_text(crac_text_after(field, CRAC_LISTENER_FORMAT));
        listener->asked = (uint64_t) source_of(message_last(request, CRAC_KEY_LISTEN, NULL), (int) listener->port);
    }
}

static void add_settings(Manifest* manifest, const Message* request) {
    const char* option;
    for (size_t i = 0; (option = message_next(request, CRAC_KEY_DEFAULT_OPTION, &i)) != NULL;) {
        APPEND(manifest->options, manifest->option_count)->text = copy_text(option);
    }
    const char* tool = message_last(request, CRAC_KEY_TOOL, NULL);
    if (tool != NULL) {
        manifest->tool = copy_text(tool);
        SCOPED(Strings) words = message_all(request, CRAC_KEY_TOOL_ARG);
        APPEND(manifest->proved, manifest->proved_count)->pattern = tool_options_exactly(&words);
    }
}

/* A copy's command is a restore, and a program that embeds the JVM may need more than its words. */
static void add_command(Manifest* manifest) {
    OWNED char* path = format_text("/proc/%" PRIu64 "/cmdline", manifest->pid);
    SCOPED(FILE)* in = fopen(path, "re");
    SCOPED(Strings) words = { 0 };
    OWNED char* word = NULL;
    for (size_t capacity = 0; in != NULL && getdelim(&word, &capacity, '\0', in) > 0;) {
        if (words.count == 0 ? strcmp(basename(word), "java") != 0 : starts_with(word, "-XX:CRaCRestoreFrom=")) {
            return;
        }
        strings_add(&words, "%s", word);
    }
    for (size_t i = 0; i < words.count; i++) {
        APPEND(manifest->command, manifest->command_count)->text = copy_text(words.items[i]);
    }
}

bool describe_jvm(Manifest* manifest, const Message* request, const Options* options, Error* error) {
    manifest->version = MANIFEST_VERSION;
    manifest->jdk = copy_text(message_last(request, CRAC_KEY_JDK, ""));
    manifest->architecture = copy_text(CRAC_CPU_MACHINE);
    manifest->page_size = PAGE_BYTES;
    manifest->cpu_features = platform_cpu_features(message_last(request, CRAC_KEY_CPU_FEATURES, "native"));
    manifest->pid = (uint64_t) message_number(request, CRAC_KEY_PID);
    manifest->created = (uint64_t) time(NULL);
    manifest->channel = (uint64_t) message_number(request, CRAC_KEY_CHANNEL);
    manifest->first_fd = manifest->channel;
    manifest->free_fd = manifest->channel + 1;
    manifest->keep_pids = options->keep_pids;
    manifest->tcp_established = options->tcp_established;
    manifest->direct_map = options->direct_map;
    manifest->verify = options->verify;
    manifest->brk_unused = message_is_true(request, CRAC_KEY_BRK_UNUSED);
    add_labels(manifest, request);
    add_listeners(manifest, request);
    add_settings(manifest, request);
    if (manifest->tool == NULL) {
        add_command(manifest);
    }

    const char* value;
    for (size_t i = 0; (value = message_next(request, CRAC_KEY_RANGE, &i)) != NULL;) {
        if (!manifest_add_range(manifest, value)) {
            return fail(error, "the JVM described a bad range: %s", value);
        }
    }
    return true;
}
