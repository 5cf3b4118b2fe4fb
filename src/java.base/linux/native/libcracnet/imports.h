/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMPORTS_H
#define CRAC_IMPORTS_H

typedef struct {
    const char* name;
    void* replacement;
} Redirection;

/*
 * A framework's native transport calls the C library by itself. Each library does that through its own table of
 * addresses, which the dynamic linker has filled. This puts other functions there, in all libraries but their own,
 * if one has been loaded since the last call. The list ends with a NULL name.
 */
void redirect_new_imports(const Redirection* redirections);

#endif
