/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_SECRETS_H
#define JCRAC_SECRETS_H

#include <stdbool.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "util/error.h"

/* What an image has of the environment in which it was made. */

/* The names of the variables whose values it has, separated by commas. */
char* variables_in(const Manifest* manifest, bool only_secrets);

/* Whether it may leave this host. */
bool check_secrets(const Image* image, Error* error);

#endif
