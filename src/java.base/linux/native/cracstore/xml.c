/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <expat.h>
#include <stdlib.h>
#include <string.h>

#include "util/allocation.h"
#include "xml.h"

typedef struct {
    XmlVisitor visit;
    void* context;
    char* text;
    size_t length;
} Reading;

static void start_element(void* context, const char* name, const char** attributes) {
    ((Reading*) context)->length = 0;
}

static void add_text(void* context, const char* text, int length) {
    Reading* reading = context;
    reading->text = allocated(realloc(reading->text, reading->length + (size_t) length + 1));
    memcpy(reading->text + reading->length, text, (size_t) length);
    reading->length += (size_t) length;
    reading->text[reading->length] = '\0';
}

static void end_element(void* context, const char* name) {
    Reading* reading = context;
    reading->visit(name, reading->length > 0 ? reading->text : "", reading->context);
    reading->length = 0;
}

bool xml_read(const char* bytes, size_t length, XmlVisitor visit, void* context) {
    Reading reading = { .visit = visit, .context = context };
    /* S3 keeps a slow answer alive with spaces, which may come before the declaration. */
    while (length > 0 && strchr(" \r\n", *bytes) != NULL) {
        bytes++;
        length--;
    }
    XML_Parser parser = allocated(XML_ParserCreate(NULL));
    XML_SetUserData(parser, &reading);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    bool ok = XML_Parse(parser, bytes, (int) length, true) == XML_STATUS_OK;
    XML_ParserFree(parser);
    free(reading.text);
    return ok;
}

typedef struct {
    const char* name;
    char* text;
} Search;

static void note_first(const char* name, const char* text, void* context) {
    Search* search = context;
    if (search->text == NULL && strcmp(name, search->name) == 0) {
        search->text = copy_text(text);
    }
}

char* xml_find(const char* bytes, size_t length, const char* name) {
    Search search = { name, NULL };
    xml_read(bytes, length, note_first, &search);
    return search.text;
}
