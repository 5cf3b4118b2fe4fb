/* SPDX-License-Identifier: GPL-2.0-only */

/* Prints this CPU's features, or what a restore says of an image that needs those in the argument. */

#include <stdio.h>

#include "platform/cpu_features.h"
#include "platform/platform.h"
#include "util/cleanup.h"

int main(int argc, char** argv) {
    SCOPED(Error) error = { 0 };
    OWNED char* features = platform_cpu_features("native");
    if (argc < 2) {
        puts(features);
    } else {
        puts(cpu_features_check(argv[1], false, &error) ? "fits" : error_text(&error));
    }
    return 0;
}
