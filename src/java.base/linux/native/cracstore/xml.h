/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_XML_H
#define CRAC_XML_H

#include <stdbool.h>
#include <stddef.h>

/* Gets each element when it ends, with the text since the last tag. */
typedef void (*XmlVisitor)(const char* name, const char* text, void* context);

/* Returns whether the document is well-formed. */
bool xml_read(const char* bytes, size_t length, XmlVisitor visit, void* context);

/* The text of the first element with that name, or NULL. */
char* xml_find(const char* bytes, size_t length, const char* name);

#endif
