/* SPDX-License-Identifier: GPL-2.0-only */

/*
 * Has the engine compile and restore a dump of any process. The arguments are the dump's folder, which is changed,
 * the pid that was dumped, a file with a manifest's ranges, and the descriptors that the dump has left out.
 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "criu/compile.h"
#include "criu/dumped_memory.h"
#include "host/host_libc.h"
#include "image/image_layout.h"
#include "pages/checksum.h"
#include "restore/plan.h"
#include "restorer/restorer.h"
#include "restorer/script.h"
#include "util/allocation.h"

/* Those above it are for the workload to close. */
#define CHANNEL 199

static Error error;

static void check(bool is_done) {
    if (!is_done) {
        fprintf(stderr, "%s\n", error_text(&error));
        exit(1);
    }
}

static Manifest describe(char** words) {
    Manifest manifest = { .pid = (uint64_t) atoi(words[0]), .channel = CHANNEL, .free_fd = CHANNEL + 1 };
    manifest.version = MANIFEST_VERSION;
    manifest.generation = manifest.jdk = manifest.cpu_features = copy_text("");
    FILE* ranges = fopen(words[1], "re");
    for (char line[128]; fgets(line, sizeof(line), ranges) != NULL;) {
        check(manifest_add_range(&manifest, strtok(line, "\n")));
    }
    fclose(ranges);
    for (char** fd = words + 2; *fd != NULL; fd++) {
        *APPEND(manifest.descriptors, manifest.descriptor_count) = (Descriptor){ atoi(*fd), copy_text("null") };
    }
    return manifest;
}

/* The process that was dumped has the same C library as this one. */
static HostLibc own_libc(void) {
    char* id = NULL;
    check(prctl(PR_GET_TID_ADDRESS, &id) == 0);
    return (HostLibc){ .thread_id = THREAD_ID_AT_OFFSET,
                       .thread_id_offset = (int32_t) (id - (char*) __builtin_thread_pointer()) };
}

int main(int argc, char** argv) {
    if (strcmp(argv[1], CRAC_COMMAND_RESTORE_FAILED) == 0) {
        check(script_explain(argv[2], &error));
    }
    Manifest manifest = describe(argv + 2);
    ImageWriter writer = { .generation = fcntl(open(argv[1], O_RDONLY), F_DUPFD, CHANNEL + 1) };
    DumpedMemory memory;
    check(dumped_memory_open(&memory, &manifest, writer.generation, &error));
    const HostLibc libc = own_libc();
    check(compile_dump(&writer, &manifest, &memory, &libc, &error));
    dumped_memory_close(&memory);

    FileRecord* part = APPEND(manifest.parts, manifest.part_count);
    part->path = copy_text(PLAN_NAME);
    check(checksum_path(format_text("%s/" PLAN_NAME, argv[1]), &part->size, &part->checksum));
    Message message = { 0 };
    RestorePlan plan = plan_for(image_in_generation(&manifest, writer.generation), &message);
    plan.generation = writer.generation;
    plan.maps_memory = plan.has_memory = true;
    Restorer* restorer = restorer_begin(&plan, &error);
    if (restorer != NULL) {
        restorer_finish(restorer, &error);
    }
    check(false);
}
