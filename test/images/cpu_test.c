/* SPDX-License-Identifier: GPL-2.0-only */

/* Prints this CPU's features, or what a restore says of an image that needs those in the argument. */

#include <stdio.h>

#include "cpu_features.h"
#include "manifest.h"
#include "problem.h"

int main(int argc, char** argv) {
    puts(argc < 2 ? cpu_features("native") : cpu_features_check(argv[1], MANIFEST_VERSION, false) ? "fits" : problem_text());
    return 0;
}
