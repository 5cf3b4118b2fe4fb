/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>

#include "commands.h"
#include "json.h"
#include "util/allocation.h"
#include "util/cleanup.h"

char* json_quoted(const char* text) {
    char* quoted;
    size_t length;
    FILE* out = allocated(open_memstream(&quoted, &length));
    fputc('"', out);
    for (const unsigned char* c = (const unsigned char*) text; *c != '\0'; c++) {
        fprintf(out, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    }
    fputc('"', out);
    fclose(out);
    return quoted;
}

void json_print_failure(const Error* failure) {
    OWNED char* text = json_quoted(error_text(failure));
    printf("{\"error\": %s, \"status\": %d}\n", text, failure_status(failure));
}
