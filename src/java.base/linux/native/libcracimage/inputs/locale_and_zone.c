/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inputs/inputs.h"
#include "inputs/locale_and_zone.h"
#include "pages/checksum.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/strings_list.h"

#define ZONE_FILE   "/etc/localtime"
#define ZONE_FOLDER "zoneinfo/"

static uint64_t sum_of_variables(const Inputs* inputs) {
    uint64_t sum = 0;
    for (char** variable = environ; *variable != NULL; variable++) {
        if (starts_with(*variable, "LC_") || starts_with(*variable, "LANG=")) {
            sum += inputs_digest(inputs, *variable);
        }
    }
    return sum;
}

uint64_t locale_source_digest(const Inputs* inputs) {
    const uint64_t sum = sum_of_variables(inputs);
    return inputs_digest_bytes(inputs, &sum, sizeof(sum));
}

bool locale_of_process(HostLibc* libc, const Inputs* inputs, Error* error) {
    *libc = (HostLibc){ .encoding = ASCII_ENCODING, .display_locale = "C", .format_locale = "C" };
    return sum_of_variables(inputs) == 0 || host_libc_ask(libc, error);
}

static bool is_among(const char* word, const char* words) {
    OWNED char* whole = format_text(" %s ", word);
    return strstr(words, whole) != NULL;
}

uint64_t locale_digest(const Inputs* inputs, const char* locales) {
    OWNED char* copy = copy_text(locales);
    OWNED char* plain = NULL;
    for (char *rest = copy, *name; (name = strsep(&rest, " ")) != NULL;) {
        name[strcspn(name, ".@")] = '\0';
        /* A service has the first where a terminal has the last, and Java's texts and formats are the same for all. */
        append_text(&plain, "%s ", is_among(name, " C POSIX en en_US ") ? "en" : name);
    }
    return inputs_digest(inputs, plain);
}

char* zone_of_process(void) {
    const char* variable = getenv("TZ");
    if (variable != NULL && *variable != '\0') {
        return copy_text(variable + (*variable == ':'));
    }
    char target[PATH_MAX] = "";
    const char* folder = readlink(ZONE_FILE, target, sizeof(target) - 1) > 0 ? strstr(target, ZONE_FOLDER) : NULL;
    if (folder != NULL) {
        return copy_text(folder + strlen(ZONE_FOLDER));
    }
    uint64_t size, checksum;
    return checksum_path(ZONE_FILE, &size, &checksum) ? format_text("%" PRIx64, checksum) : copy_text("UTC");
}

uint64_t zone_digest(const Inputs* inputs, const char* zone) {
    return inputs_digest(inputs, is_among(zone, " Etc/UTC GMT Etc/GMT ") ? "UTC" : zone);
}
