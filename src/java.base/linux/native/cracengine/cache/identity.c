/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cache/identity.h"
#include "crac_cpu_features.h"
#include "crac_protocol.h"
#include "host/host_libc.h"
#include "image/manifest.h"
#include "inputs/platform_names.h"
#include "pages/checksum.h"
#include "platform/platform.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/message.h"
#include "util/path_set.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define CLASS_PATH_OPTION "-Djava.class.path="

static void mix(uint64_t* digest, const char* text) {
    const uint64_t both[] = { *digest, checksum_bytes(text, strlen(text)) };
    *digest = checksum_bytes(both, sizeof(both));
}

static void mix_owned(uint64_t* digest, char* text) {
    mix(digest, text);
    free(text);
}

static char* in_hex(uint64_t digest) {
    return format_text("%016" PRIx64, digest);
}

char* identity_of_program(const Message* command) {
    uint64_t digest = MANIFEST_VERSION;
    mix_owned(&digest, jdk_home());
    mix_owned(&digest, format_text("%u " CRAC_CPU_MACHINE, geteuid()));
    mix(&digest, message_last(command, CRAC_KEY_CWD, ""));
    mix(&digest, message_last(command, CRAC_KEY_MAIN, ""));
    return in_hex(digest);
}

/* Only the presence of the last two counts, since each replica may have its own ports. */
static const char* part_that_counts(const char* option) {
    static const char* const IGNORED[] = { "-D", "-XX:CRaCCache", CRAC_MAX_AGE_OPTION, "-XX:CRaCWarmUpTimeout=" };
    static const char* const PRESENT[] = { CRAC_LISTEN_OPTION, "-XX:CRaCWarmUp=" };
    for (size_t i = 0; i < COUNT(IGNORED); i++) {
        if (starts_with(option, IGNORED[i])) {
            return NULL;
        }
    }
    for (size_t i = 0; i < COUNT(PRESENT); i++) {
        if (starts_with(option, PRESENT[i])) {
            return PRESENT[i];
        }
    }
    return option;
}

char* identity_of_options(const Message* command) {
    uint64_t digest = 0;
    const char* option;
    for (size_t i = 0; (option = message_next(command, CRAC_KEY_OPTION, &i)) != NULL;) {
        if (part_that_counts(option) != NULL) {
            mix(&digest, part_that_counts(option));
        }
    }
    return in_hex(digest);
}

/* A wildcard lists its jars in no particular order. */
char* identity_of_code(const Message* command) {
    uint64_t sum = 0;
    OWNED char* list = copy_text(message_last_option(command, CLASS_PATH_OPTION, ""));
    for (char *rest = list, *entry; (entry = strsep(&rest, ":")) != NULL;) {
        struct stat status;
        if (stat(entry, &status) == 0 && S_ISREG(status.st_mode)) {
            const int64_t facts[] = { status.st_size, status.st_mtime };
            sum += checksum_bytes(facts, sizeof(facts));
        }
    }
    return in_hex(sum);
}

char* identity_of_situation(const Message* command) {
    uint64_t digest = 0;
    for (size_t i = 0; i < 2; i++) {
        const char* word;
        for (size_t at = 0; (word = message_next(command, i == 0 ? CRAC_KEY_OPTION : CRAC_KEY_ARG, &at)) != NULL;) {
            mix(&digest, word);
        }
    }
    SCOPED(PathSet) services = { 0 };
    find_services(&services, environ);
    for (char** variable = environ; *variable != NULL; variable++) {
        OWNED char* name = allocated(strndup(*variable, strcspn(*variable, "=")));
        if (!is_platform_variable(name, &services)) {
            digest += checksum_bytes(*variable, strlen(*variable));
        }
    }
    return format_text("%08" PRIx32, (uint32_t) digest);
}

char* identity_in_store(const Message* command) {
    uint64_t digest = 0;
    mix_owned(&digest, identity_of_program(command));
    mix_owned(&digest, identity_of_options(command));
    mix_owned(&digest, identity_of_code(command));
    mix_owned(&digest, platform_cpu_features(message_last_option(command, "-XX:CPUFeatures=", "native")));
    HostLibc libc;
    mix(&digest, host_libc_ask(&libc, IGNORE_ERROR) ? libc.version : "");
    return in_hex(digest);
}
