/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>

#include "crac_cpu_features.h"
#include "cracimage.h"
#include "host/host_check.h"
#include "host/own_jdk.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "options.h"
#include "platform/cpu_features.h"
#include "restore/check/checks.h"
#include "restore/check/class_path.h"
#include "restore/check/labels.h"
#include "util/error.h"
#include "util/message.h"

void cpu_features_print(const char* list) {
    printf("CPU features that the image needs: %s\n", *list != '\0' ? list : "none beyond " CRAC_CPU_ARCHITECTURE);
    fflush(stdout);
}

static bool check_cpu(const Manifest* manifest, const Message* command, Error* error) {
    const char* how = message_last_option(command, "-XX:CheckCPUFeatures=", "compatible");
    if (message_last_option(command, "-XX:+ShowCPUFeatures", NULL) != NULL) {
        cpu_features_print(manifest->cpu_features);
    }
    if (strcmp(how, "skip") == 0) {
        return true;
    }
    return cpu_features_check(manifest->cpu_features, strcmp(how, "exact") == 0, error);
}

/* An older image's JDK judges this host. But a normal start after that would be on that JDK, and not on this one. */
static bool check_for_fallback(const Image* image, const Message* command, Error* error) {
    if (message_last(command, CRAC_KEY_FALLBACK_PROGRAM, NULL) == NULL) {
        return true;
    }
    const bool skips_cpu = strcmp(message_last_option(command, "-XX:CheckCPUFeatures=", ""), "skip") == 0;
    if (!skips_cpu && !cpu_features_are_present(image_manifest(image)->cpu_features, error)) {
        return false;
    }
    return host_verify(image, false, NULL, error);
}

bool checks_pass(const Image* image, const Message* command, const Options* options, Error* error) {
    const Manifest* manifest = image_manifest(image);
    if (!manifest_check_machine(manifest, error)) {
        return false;
    }
    bool fits =
        is_of_older_release(manifest) ? check_for_fallback(image, command, error) : check_cpu(manifest, command, error);
    if (!fits) {
        return false;
    }
    if (!labels_check(manifest, command, error) || !class_path_check(manifest, command, error)) {
        return false;
    }
    if (options->verify) {
        return image_verify(image, error);
    }
    /* Those of any other are checked as they are copied. */
    if (!image_is_direct(image)) {
        return true;
    }
    return image_verify_small_parts(image, error);
}
