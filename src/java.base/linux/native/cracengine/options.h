/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OPTIONS_H
#define CRAC_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "pages/codec.h"
#include "util/error.h"
#include "util/strings_list.h"

/* -XX:CRaCEngineOptions */
typedef struct {
    bool keep_running;
    bool direct_map;
    bool lazy;
    bool print_command;
    bool keep_pids;
    bool tcp_established;
    bool verify;
    bool carry;
    bool carry_to_disk;
    bool dry_run;
    bool as_root;
    const char* help; /* a part of the keys to list */
    const char* legacy_criu;
    const char* image_location;
    const char* args;
    const char* cache;
    const char* cache_limit;
    const char* carry_limit;
    const char* compression;
    const char* criu_location;
    const char* key_file;
    const char* log_level;
    const char* store_timeout;
    Strings encrypt_to, trust; /* each value adds to these */
    Codec codec;               /* what compression names */
    uint64_t cache_bytes;      /* what cache_limit says */
    uint64_t carry_bytes;      /* what carry_limit says */
} Options;

/* The defaults, as the older environment variables change them. */
Options options_default(void);

/* Applies a list of key=value, separated by commas or newlines. */
bool options_parse(Options* options, const char* list, Error* error);

void options_print_help(const char* pattern);

/* Warns of the options that are only accepted because other JDKs have them. */
void options_print_idle(const Options* options);

#endif
