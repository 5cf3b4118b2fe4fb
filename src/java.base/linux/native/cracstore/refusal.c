/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <string.h>

#include "cracimage.h"
#include "owned.h"
#include "refusal.h"
#include "xml.h"

bool refusal_problem(const char* who, const Answer* answer) {
    OWNED char* code = xml_find(answer->bytes, answer->length, "Code");
    OWNED char* message = xml_find(answer->bytes, answer->length, "Message");
    problem("%s answers %ld", who, answer->status);
    if (code != NULL) {
        problem("%s %.80s", problem_text(), code);
    }
    if (message != NULL) {
        problem("%s: %.300s", problem_text(), message);
    }
    if (answer->outlook.wait_seconds > 0) {
        problem("%s; it asks for a pause of %" PRId64 " s", problem_text(), answer->outlook.wait_seconds);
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
