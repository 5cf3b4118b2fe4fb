/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DIFFERENCES_H
#define CRAC_DIFFERENCES_H

#include <stdbool.h>
#include <stddef.h>

#include "crac_protocol.h"
#include "util/strings_list.h"

/* How a start here and now would differ from that of an image. None of it has a value. */

typedef struct {
    CracInput kind; /* variables and properties have only their plainest */
    char* name;     /* as the JVM knows it */
    char* shown;    /* as CRaCMayChange knows it */
    char* sentence;
} Difference;

/* Starts out zeroed, but for the directory. */
typedef struct {
    Difference* items;
    size_t count;
    Strings may_change;    /* the patterns of those that are left out */
    const char* directory; /* where a relative path among them starts */
    Strings unasked;       /* variables that differ only if a framework asks for them later */
    Strings unset;         /* properties that the JDK can take away */
    bool has_new_zone;     /* which is no difference if no object holds the old one */
} Differences;

/* Adds the patterns of a list such as that of CRaCMayChange. */
void differences_allow(Differences* differences, const char* list);

/* Whether a pattern allows that input to differ. */
bool differences_may_change(const Differences* differences, CracInput kind, const char* shown);

/* The sentence is "SUBJECT SHOWN CHANGE", and says who read it unless the reader is NULL. */
void differences_add(Differences* differences, CracInput kind, const char* name, const char* shown, const char* subject,
                     const char* change, const char* reader);

/* Whether a callback can end one, by reading it again. */
bool difference_can_be_read_again(const Difference* difference);

/* Their sentences in one line. The caller frees it. */
char* differences_list(const Differences* differences);

/* Names them all, after an opening, and gives the flag that allows them. The caller frees it. */
char* differences_explain(const Differences* differences, const char* opening, bool in_one_line);

void Differences_cleanup(Differences* differences);

#endif
