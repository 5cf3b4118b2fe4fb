/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "tool/outcome.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define DURATION "[0-9]+([.,:][0-9]+)* ?(ns|us|µs|ms|msecs?|millis|milliseconds?|s|secs?|seconds?|min)\\b"
/* The JVM gives each of these once in its life, and so in the warm-up. */
#define NOTICE \
    "^(WARNING: (A restricted method|A terminally deprecated method|.* has been called by |.* will be removed in a " \
    "future|" \
    "Use --enable-native-access|Restricted methods will be|Please consider reporting this|Using incubator modules)|" \
    "(NOTE: )?Picked up [A-Z_]+: |.* VM warning: )"

static char* without_durations(const char* line, const regex_t* duration) {
    char* rest = copy_text("");
    for (regmatch_t match; regexec(duration, line, 1, &match, 0) == 0; line += match.rm_eo) {
        append_text(&rest, "%.*s(a duration)", match.rm_so, line);
    }
    append_text(&rest, "%s", line);
    return rest;
}

Strings outcome_read_lines(int fd) {
    regex_t duration, notice;
    regcomp(&duration, DURATION, REG_EXTENDED);
    regcomp(&notice, NOTICE, REG_EXTENDED | REG_NOSUB);
    OWNED char* path = descriptor_path(fd);
    SCOPED(FILE)* in = allocated(fopen(path, "re"));
    Strings lines = { 0 };
    OWNED char* line = NULL;
    size_t capacity = 0;
    bool follows_notice = false;
    for (ssize_t length; (length = getline(&line, &capacity, in)) > 0;) {
        /* The output may be no text. */
        for (char* zero = line; (zero = memchr(zero, '\0', (size_t) (line + length - zero))) != NULL;) {
            *zero = '\1';
        }
        bool is_blank = line[strspn(line, "\r\n")] == '\0';
        follows_notice = regexec(&notice, line, 0, NULL, 0) == 0 || (follows_notice && is_blank);
        if (!follows_notice) {
            *APPEND(lines.items, lines.count) = without_durations(line, &duration);
        }
    }
    regfree(&duration);
    regfree(&notice);
    return lines;
}

static size_t common_start(const Strings* first, const Strings* second) {
    size_t count = 0;
    while (count < MIN(first->count, second->count) && strcmp(first->items[count], second->items[count]) == 0) {
        count++;
    }
    return count;
}

static char* quoted(const Strings* lines, size_t index) {
    const int shown = 200;
    if (index >= lines->count) {
        return copy_text("nothing more");
    }
    return format_text("'%.*s'", MIN(shown, (int) strcspn(lines->items[index], "\r\n")), lines->items[index]);
}

static Strings sorted(const Strings* lines) {
    Strings copy = { 0 };
    for (size_t i = 0; i < lines->count; i++) {
        strings_add(&copy, "%s", lines->items[i]);
    }
    strings_sort(&copy);
    return copy;
}

/* The restored run must have each line that both normal ones have, and no more lines of its own than they. */
static char* compare_varying(const char* what, const Strings* restored, const Strings* normal, const Strings* second) {
    SCOPED(Strings) in_restored = sorted(restored);
    SCOPED(Strings) in_normal = sorted(normal);
    SCOPED(Strings) in_second = sorted(second);
    size_t normals_own = 0, seconds_own = 0;
    for (size_t i = 0; i < normal->count; i++) {
        bool is_steady = strings_have(&in_second, normal->items[i]);
        if (is_steady && !strings_have(&in_restored, normal->items[i])) {
            OWNED char* line = quoted(normal, i);
            return format_text("its %s lacks %s", what, line);
        }
        normals_own += !is_steady;
    }
    for (size_t i = 0; i < second->count; i++) {
        seconds_own += !strings_have(&in_normal, second->items[i]);
    }
    size_t own = 0;
    for (size_t i = 0; i < restored->count; i++) {
        own += !strings_have(&in_normal, restored->items[i]) && !strings_have(&in_second, restored->items[i]);
        if (own > MAX(normals_own, seconds_own)) {
            OWNED char* line = quoted(restored, i);
            return format_text("its %s has lines that no normal run has, such as %s", what, line);
        }
    }
    return NULL;
}

static char* compare_lines(const char* what, const Strings* restored, const Strings* normal, const Strings* second) {
    if (normal->count != second->count || common_start(normal, second) < normal->count) {
        return compare_varying(what, restored, normal, second);
    }
    size_t same = common_start(restored, normal);
    if (same == MAX(restored->count, normal->count)) {
        return NULL;
    }
    OWNED char* got = quoted(restored, same);
    OWNED char* expected = quoted(normal, same);
    return format_text("its %s has %s, where a normal run has %s", what, got, expected);
}

char* outcome_find_difference(const Outcome* restored, const Outcome* normal, const Outcome* second) {
    if (restored->status != normal->status && restored->status != second->status) {
        OWNED char* errors = compare_lines("error output", &restored->errors, &normal->errors, &second->errors);
        return format_text("its status is %d, and not %d%s%s", restored->status, normal->status,
                           errors != NULL ? "; " : "", errors ?: "");
    }
    return compare_lines("output", &restored->output, &normal->output, &second->output)
               ?: compare_lines("error output", &restored->errors, &normal->errors, &second->errors)
               ?: compare_lines("directory", &restored->files, &normal->files, &second->files);
}

void Outcome_cleanup(Outcome* outcome) {
    Strings_cleanup(&outcome->output);
    Strings_cleanup(&outcome->errors);
    Strings_cleanup(&outcome->files);
}
