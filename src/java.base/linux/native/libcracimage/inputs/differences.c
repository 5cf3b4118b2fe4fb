/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "crac_protocol.h"
#include "inputs/differences.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/strings_list.h"

#define SAFE_IN_SHELLS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./"

void differences_allow(Differences* differences, const char* list) {
    OWNED char* copy = copy_text(list);
    for (char *rest = copy, *item; (item = strsep(&rest, ",\n")) != NULL;) {
        item += strspn(item, " \t");
        int length = (int) strlen(item);
        while (length > 0 && isspace((unsigned char) item[length - 1])) {
            length--;
        }
        if (length > 0) {
            strings_add(&differences->may_change, "%.*s", length, item);
        }
    }
}

/* A directory stands for all that is below it. */
static bool covers_path(const char* pattern, const char* directory, const char* path) {
    OWNED char* absolute = input_absolute_path(directory, pattern);
    size_t length = strlen(absolute);
    if (strncmp(path, absolute, length) == 0 && (path[length] == '\0' || path[length] == '/')) {
        return true;
    }
    return fnmatch(absolute, path, FNM_LEADING_DIR) == 0;
}

bool differences_may_change(const Differences* differences, CracInput kind, const char* shown) {
    for (size_t i = 0; i < differences->may_change.count; i++) {
        const char* pattern = differences->may_change.items[i];
        if (fnmatch(pattern, shown, 0) == 0
            || (input_kind_is_path(kind) && covers_path(pattern, differences->directory, shown))) {
            return true;
        }
    }
    return false;
}

void differences_add(Differences* differences, CracInput kind, const char* name, const char* shown, const char* subject,
                     const char* change, const char* reader) {
    if (differences_may_change(differences, kind, shown)) {
        return;
    }
    char* sentence = *subject != '\0' ? format_text("%s %s %s", subject, shown, change) : copy_text(change);
    if (reader != NULL) {
        append_text(&sentence, " (%s by %s)", kind == CRAC_INPUT_WRITTEN ? "written" : "read", reader);
    }
    *APPEND(differences->items, differences->count) = (Difference){ kind, copy_text(name), copy_text(shown), sentence };
}

bool difference_can_be_read_again(const Difference* difference) {
    return difference->kind == CRAC_INPUT_VARIABLE || difference->kind == CRAC_INPUT_PROPERTY
           || input_kind_is_path(difference->kind);
}

static bool is_repeated(const Differences* differences, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (strcmp(differences->items[i].shown, differences->items[index].shown) == 0) {
            return true;
        }
    }
    return false;
}

/* What would end an item or mean something in a pattern is matched by a question mark. */
static char* flag_that_allows(const Differences* differences) {
    char* flag = copy_text(CRAC_MAY_CHANGE_OPTION);
    for (size_t i = 0; i < differences->count; i++) {
        if (!is_repeated(differences, i)) {
            OWNED char* pattern = copy_text(differences->items[i].shown);
            for (char* special = pattern; (special = strpbrk(special, ",\n\t *[\\'")) != NULL;) {
                *special = '?';
            }
            append_text(&flag, "%s%s", i > 0 ? "," : "", pattern);
        }
    }
    return flag;
}

char* differences_list(const Differences* differences) {
    const size_t most = 3;
    char* text = copy_text("");
    for (size_t i = 0; i < differences->count && i < most; i++) {
        append_text(&text, "%s%s", i > 0 ? "; " : "", differences->items[i].sentence);
    }
    if (differences->count > most) {
        append_text(&text, "; and %zu more differ", differences->count - most);
    }
    return text;
}

char* differences_explain(const Differences* differences, const char* opening, bool in_one_line) {
    char* text = format_text("%s:", opening);
    for (size_t i = 0; i < differences->count; i++) {
        const char* separator = i > 0 ? "; " : " ";
        append_text(&text, "%s%s", in_one_line ? separator : "\n  ", differences->items[i].sentence);
    }
    OWNED char* flag = flag_that_allows(differences);
    const char* quote = flag[strspn(flag, SAFE_IN_SHELLS)] != '\0' ? "'" : "";
    append_text(&text,
                "%sTake a new checkpoint. Or, for what the program reads at each use or can live with, give%s%s%s%s",
                in_one_line ? ". " : "\n", in_one_line ? " " : "\n  ", quote, flag, quote);
    return text;
}

void Differences_cleanup(Differences* differences) {
    for (size_t i = 0; i < differences->count; i++) {
        free(differences->items[i].name);
        free(differences->items[i].shown);
        free(differences->items[i].sentence);
    }
    free(differences->items);
    Strings_cleanup(&differences->may_change);
    Strings_cleanup(&differences->unasked);
    Strings_cleanup(&differences->unset);
}
