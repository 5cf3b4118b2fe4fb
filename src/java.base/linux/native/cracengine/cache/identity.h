/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IDENTITY_H
#define CRAC_IDENTITY_H

#include "util/message.h"

/* Digests of a launcher's command, by which a cache tells its images apart. The caller frees them. */

/* Of what makes it this program: the JDK, the directory, and the main class or jar. */
char* identity_of_program(const Message* command);

/* Of the options that a restore neither compares nor can take back. */
char* identity_of_options(const Message* command);

/* Of the sizes and times on its class path. It is cheap, and only a hint. */
char* identity_of_code(const Message* command);

/* Of the command and its environment. The image with the same is tried first. */
char* identity_of_situation(const Message* command);

/* Of all that an image in a store must share with this start, apart from its inputs. */
char* identity_in_store(const Message* command);

#endif
