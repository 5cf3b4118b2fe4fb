/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_JSON_H
#define JCRAC_JSON_H

/* The text in quotes. Bytes beyond ASCII stay as they are. */
char* json_quoted(const char* text);

#endif
