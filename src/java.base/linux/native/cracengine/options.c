/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "crac_engine_options.h"
#include "options.h"
#include "pages/codec.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/strings_list.h"

typedef struct {
    const char* key;
    size_t offset;
    const char* value; /* how the help shows it; NULL for a switch */
    const char* meaning;
} Key;

#define DEFAULT_CACHE_LIMIT   "4096"
#define DEFAULT_CARRY_LIMIT   "256"
#define DEFAULT_STORE_TIMEOUT "30"
/* The value of an option whose member is a list. */
#define REPEATED_PATH   "<path>..."
#define LEGACY_REASON   "the bundled CRIU has all that this engine uses"
#define LOCATION_REASON "CRaCCheckpointTo and CRaCRestoreFrom name the image"
/* What the CRIU of other JDKs takes in place of direct_map=false. */
#define NO_MAP_ARGUMENT "--no-mmap-page-image"

#define NAMED(name, member, value, meaning) \
    { name, offsetof(Options, member), value, meaning }
#define KEY(member, value, meaning) NAMED(#member, member, value, meaning)

static const Key KEYS[] = {
    KEY(keep_running, NULL, "go on running after the checkpoint (default: false)"),
    KEY(direct_map, NULL, "map the image at a restore instead of reading it (default: true)"),
    KEY(compression, "<lz4|zstd>", "pack the image, or with none do not (default: lz4 under CRaCImageCompression)"),
    KEY(lazy, NULL,
        "read a sealed, signed or downloaded image while the JVM runs, where the kernel allows it (default: true)"),
    KEY(cache, "<path>", "where packed images are kept unpacked for later restores (default: ~/.cache/thaw-jdk)"),
    KEY(cache_limit, "<MiB>", "the most that the cache may take; 0 leaves it alone (default: " DEFAULT_CACHE_LIMIT ")"),
    KEY(verify, NULL, "check every page of the image before each restore (default: false)"),
    KEY(carry, NULL, "carry the JVM's temporary files in the image, and put them back (default: true)"),
    KEY(carry_limit, "<MiB>", "the most that temporary and deleted files may take (default: " DEFAULT_CARRY_LIMIT ")"),
    KEY(carry_to_disk, NULL, "let a sealed image put its temporary files back on a disk (default: false)"),
    KEY(encrypt_to, REPEATED_PATH, "seal the image for this public key; none forgets the earlier ones"),
    KEY(key_file, "<path>", "the secret key for a sealed image"),
    KEY(trust, REPEATED_PATH, "restore only an image that this public key, or another of them, has signed"),
    KEY(as_root, NULL, "let root restore an image that belongs to another user (default: false)"),
    KEY(store_timeout, "<seconds>",
        "how long a request to an object store is tried (default: " DEFAULT_STORE_TIMEOUT ")"),
    NAMED(CRAC_OPTION_KEEP_PIDS, keep_pids, NULL,
          "keep process and thread ids, and child processes; needs privileges (default: false)"),
    NAMED(CRAC_OPTION_TCP_ESTABLISHED, tcp_established, NULL,
          "keep TCP connections; implies keep_pids (default: false)"),
    KEY(criu_location, "<path>", "the CRIU to run, which needs this JDK's patches (default: the bundled one)"),
    KEY(args, "<words>", "more arguments for CRIU, separated by spaces"),
    KEY(log_level, "<0-4>", "print CRIU's log at this level on stderr"),
    KEY(print_command, NULL, "print CRIU's command line on stderr (default: false)"),
    KEY(dry_run, NULL, "at a restore, exit with 0 before any of the copy's threads runs (default: false)"),
    KEY(legacy_criu, "[<anything>]", "has nothing to do: " LEGACY_REASON),
    KEY(image_location, "<path>", "has nothing to do: " LOCATION_REASON),
    NAMED(CRAC_OPTION_HELP, help, "[<text>]", "print this list, or the keys that hold the text, and exit"),
    { NULL, 0, NULL, NULL }
};

Options options_default(void) {
    return (Options){
        .direct_map = true,
        .lazy = true,
        .carry = true,
        .cache_limit = DEFAULT_CACHE_LIMIT,
        .carry_limit = DEFAULT_CARRY_LIMIT,
        .store_timeout = DEFAULT_STORE_TIMEOUT,
        .keep_running = getenv("CRAC_CRIU_LEAVE_RUNNING") != NULL,
        .criu_location = getenv("CRAC_CRIU_PATH"),
        .args = getenv("CRAC_CRIU_OPTS"),
    };
}

static bool set_option(Options* options, const CracOption* option, Error* error) {
    const Key* key = KEYS;
    while (key->key != NULL && !crac_option_is(option, key->key)) {
        key++;
    }
    if (key->key == NULL) {
        return fail(error, "unknown CRaC engine option '%.*s'; -XX:CRaCEngineOptions=help lists them",
                    option->name_length, option->name);
    }

    void* member = (char*) options + key->offset;
    const char* value = option->value != NULL ? format_text("%.*s", option->value_length, option->value) : NULL;
    if (key->value != NULL) {
        if (value == NULL && *key->value == '[') {
            value = "";
        }
        if (strcmp(key->value, REPEATED_PATH) != 0) {
            *(const char**) member = value;
        } else if (value != NULL) {
            strings_add(member, "%s", value);
        }
        if (value == NULL) {
            return fail(error, "the CRaC engine option %s needs a value: %s=%s", key->key, key->key, key->value);
        }
        return true;
    }
    *(bool*) member = crac_option_switch(option) == 1;
    if (crac_option_switch(option) < 0) {
        return fail(error, "the CRaC engine option %s is true or false, not '%s'", key->key, value);
    }
    return true;
}

static bool is_number(const char* text, size_t most_digits) {
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= most_digits && text[digits] == '\0';
}

static bool parse_mib(const char* key, const char* text, uint64_t* bytes, Error* error) {
    if (!is_number(text, 9)) {
        return fail(error, "the CRaC engine option %s is a number of MiB, not '%s'", key, text);
    }
    *bytes = (uint64_t) atol(text) << 20;
    return true;
}

bool options_parse(Options* options, const char* list, Error* error) {
    for (CracOption option; crac_next_option(&list, &option);) {
        if (!set_option(options, &option, error)) {
            return false;
        }
    }
    for (const char* word; options->args != NULL && (word = strstr(options->args, NO_MAP_ARGUMENT)) != NULL;) {
        options->args =
            format_text("%.*s%s", (int) (word - options->args), options->args, word + strlen(NO_MAP_ARGUMENT));
        options->direct_map = false;
    }
    if (options->help != NULL && (strcasecmp(options->help, "true") == 0 || strcasecmp(options->help, "false") == 0)) {
        options->help = strcasecmp(options->help, "true") == 0 ? "" : NULL;
    }
    /* CRIU only repairs connections when it runs with its privileges, and then it keeps the ids. */
    options->keep_pids |= options->tcp_established;

    if (options->compression != NULL && !codec_parse(options->compression, &options->codec, error)) {
        return false;
    }
    if (!parse_mib("cache_limit", options->cache_limit, &options->cache_bytes, error)
        || !parse_mib("carry_limit", options->carry_limit, &options->carry_bytes, error)) {
        return false;
    }
    if (!is_number(options->store_timeout, 5) || atoi(options->store_timeout) == 0) {
        return fail(error, "the CRaC engine option store_timeout is 1 to 99999 seconds, not '%s'",
                    options->store_timeout);
    }
    const char* level = options->log_level;
    if (level != NULL && (level[0] < '0' || level[0] > '4' || level[1] != '\0')) {
        return fail(error, "the CRaC engine option log_level is 0 to 4, not '%s'", level);
    }
    return true;
}

void options_print_help(const char* pattern) {
    printf("Options of the criu engine, given as -XX:CRaCEngineOptions=key=value,...\n");
    for (const Key* key = KEYS; key->key != NULL; key++) {
        if (strstr(key->key, pattern) != NULL) {
            printf("  %-16s %-13s %s\n", key->key, key->value != NULL ? key->value : "<true|false>", key->meaning);
        }
    }
}

void options_print_idle(const Options* options) {
    if (options->legacy_criu != NULL) {
        fprintf(stderr, "Warning: the CRaC engine option legacy_criu has nothing to do: " LEGACY_REASON "\n");
    }
    if (options->image_location != NULL) {
        fprintf(stderr, "Warning: the CRaC engine option image_location has nothing to do: " LOCATION_REASON "\n");
    }
}
