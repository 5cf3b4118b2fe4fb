/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdlib.h>

#include "criu/compilation.h"
#include "criu/compile.h"
#include "criu/dump_file.h"
#include "dump.pb-c.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/process_plan.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

static int by_id(const void* first, const void* second) {
    const DumpedFile *a = *(DumpedFile*const*) first, *b = *(DumpedFile*const*) second;
    return (a->id > b->id) - (a->id < b->id);
}

const DumpedFile* compilation_file(const Compilation* job, uint64_t id) {
    static const DumpedFile NONE = DUMPED_FILE__INIT;
    const DumpedFile* key = &(DumpedFile){ .id = (uint32_t) id };
    DumpedFile** found = bsearch(&key, job->files, job->file_count, sizeof(key), by_id);
    return found != NULL ? *found : &NONE;
}

uint32_t compilation_memfd(const Compilation* job, const DumpedMemfdEnd* end) {
    uint32_t index = 0;
    while (index + 1 < job->memfd_count && job->memfd_ids[index] != end->memfd) {
        index++;
    }
    return index;
}

static bool read_files(Compilation* job, Error* error) {
    SCOPED(DumpFile) list = dump_file_open(job->generation, "files.img");
    for (DumpedFile* file; (file = dump_file_next(&list, &dumped_file__descriptor)) != NULL;) {
        *APPEND(job->files, job->file_count) = file;
    }
    qsort(job->files, job->file_count, sizeof(*job->files), by_id);
    return dump_file_check_end(&list, error);
}

/* The image carries deleted regular files by itself, so CRIU has met only other kinds. */
static bool check_no_ghost(const Compilation* job, Error* error) {
    SCOPED(DumpFile) list = dump_file_open(job->generation, "remap-fpath.img");
    const DumpedGhost* ghost = dump_file_next(&list, &dumped_ghost__descriptor);
    if (ghost == NULL) {
        return dump_file_check_end(&list, error);
    }
    const DumpedPath* named = compilation_file(job, ghost->file)->named;
    return fail(error, "the JVM uses %s, which has been deleted and is no regular file; leave or close it first",
                named != NULL ? named->path : "a path");
}

static bool compile_place(Compilation* job, Error* error) {
    const DumpedPlace* place = dump_file_only(dump_file_open(job->generation, "fs-%" PRIu64 ".img", job->manifest->pid),
                                              &dumped_place__descriptor, error);
    if (place == NULL) {
        return false;
    }
    const DumpedPath* directory = compilation_file(job, place->directory)->named;
    if (directory == NULL) {
        return fail(error, "CRIU has not saved the working directory");
    }
    job->plan.process->directory_at = process_plan_add_text(&job->plan, directory->path);
    job->plan.process->umask = place->umask;
    return true;
}

bool compile_dump(const ImageWriter* writer, const Manifest* manifest, const DumpedMemory* memory, const HostLibc* libc,
                  Error* error) {
    Compilation job = { .generation = writer->generation, .manifest = manifest, .memory = memory, .libc = libc };
    *APPEND(job.plan.process, job.plan.process_count) = (PlannedProcess){ 0 };
    /* So the offset 0 means no text. */
    process_plan_add_text(&job.plan, "");
    if (!read_files(&job, error) || !check_no_ghost(&job, error) || !compile_place(&job, error)) {
        return false;
    }
    if (!compile_threads(&job, error) || !compile_memory(&job, error) || !compile_descriptors(&job, error)) {
        return false;
    }
    if (!image_remove_parts(writer, "*.img", error) || !image_remove_parts(writer, "stats-dump", error)) {
        return false;
    }
    SCOPED_FD fd = image_create_part(writer, PLAN_NAME, error);
    if (fd < 0) {
        return false;
    }
    if (!process_plan_write(&job.plan, fd)) {
        return fail_system(error, "cannot write " PLAN_NAME);
    }
    return true;
}
