/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_APPLICATION_NATIVES_H
#define JCRAC_APPLICATION_NATIVES_H

#include <stdbool.h>

#include "build/application.h"
#include "util/error.h"

/* Makes an application the one behind the Java class Application. */
bool application_natives_register(Application* application, Error* error);

#endif
