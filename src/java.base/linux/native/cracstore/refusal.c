/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <string.h>

#include "refusal.h"
#include "transfer.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "xml.h"

bool refusal_problem(const char* who, const Answer* answer, Error* error) {
    OWNED char* code = xml_find(answer->bytes, answer->length, "Code");
    OWNED char* message = xml_find(answer->bytes, answer->length, "Message");
    fail(error, "%s answers %ld", who, answer->status);
    if (code != NULL) {
        error_wrap(error, "%s %.80s", error_text(error), code);
    }
    if (message != NULL) {
        error_wrap(error, "%s: %.300s", error_text(error), message);
    }
    if (answer->outlook.wait_seconds > 0) {
        error_wrap(error, "%s; it asks for a pause of %" PRId64 " s", error_text(error), answer->outlook.wait_seconds);
    }
    return false;
}

bool refusal_has_code(const Answer* answer, const char* codes) {
    OWNED char* code = xml_find(answer->bytes, answer->length, "Code");
    if (code == NULL) {
        return false;
    }
    OWNED char* word = format_text(" %s ", code);
    return strstr(codes, word) != NULL;
}
