/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "image/process_plan.h"
#include "restore/plan.h"
#include "restorer/script.h"
#include "restorer/shared_memory.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"
#include "util/proc_files.h"

typedef struct {
    const PlannedPiece* pieces;
    int source;
    char* target; /* a file of huge pages can only be written through a mapping */
} Filling;

static bool fill_piece(size_t index, void* context, Error* error) {
    const Filling* filling = context;
    const PlannedPiece* piece = &filling->pieces[index];
    if (!read_at(filling->source, filling->target + piece->address, piece->length, piece->offset)) {
        return fail_system(error, "cannot read its shared memory");
    }
    return true;
}

static bool fill(const ProcessPlan* process, const PlannedShared* shared, int fd, const RestorePlan* plan,
                 Error* error) {
    if (ftruncate(fd, (off_t) shared->size) != 0) {
        return fail_system(error, "cannot make its shared memory");
    }
    if (shared->piece_count == 0) {
        return true;
    }
    SCOPED_FD source = plan_open_part(plan, process->bytes + shared->part_at, error);
    if (source < 0) {
        return false;
    }
    Filling filling = { process->pieces + shared->first_piece, source,
                        mmap(NULL, shared->size, PROT_WRITE, MAP_SHARED, fd, 0) };
    if (filling.target == MAP_FAILED) {
        return fail_system(error, "cannot fill its shared memory");
    }
    bool is_filled = parallel_run(shared->piece_count, fill_piece, &filling, error);
    munmap(filling.target, shared->size);
    return is_filled;
}

static bool is_read_only(const PlannedShared* shared) {
    return shared->seals & F_SEAL_WRITE;
}

/* That seal cannot be added later: a mapping from a descriptor that can write would prevent it. */
static bool make_read_only(const PlannedShared* shared, int fd, Error* error) {
    OWNED char* path = descriptor_path(fd);
    SCOPED_FD reader = open(path, O_RDONLY);
    return (reader >= 0 && fcntl(fd, F_ADD_SEALS, shared->seals) == 0 && dup2(reader, fd) == fd)
           || fail_system(error, "cannot seal its shared memory");
}

int* shared_memory_open(const ProcessPlan* process, RestorePlan* plan, Error* error) {
    OWNED int* fds = allocate(process->shared_count * sizeof(int));
    for (size_t i = 0; i < process->shared_count; i++) {
        const PlannedShared* shared = &process->shared[i];
        int fd = memfd_create(process->bytes + shared->name_at, shared->flags | MFD_ALLOW_SEALING);
        fds[i] = plan_give(plan, CRAC_KEY_CLOSE, fd, error);
        if (fds[i] < 0 || !fill(process, shared, fds[i], plan, error)
            || (is_read_only(shared) && !make_read_only(shared, fds[i], error))) {
            return NULL;
        }
    }
    return TAKE(fds);
}

void shared_memory_seal(const ProcessPlan* process, const int* fds, Script* script) {
    for (size_t i = 0; i < process->shared_count; i++) {
        if (process->shared[i].seals != 0 && !is_read_only(&process->shared[i])) {
            script_call(
                script,
                (Call){ SYS_fcntl, { (uint64_t) fds[i], F_ADD_SEALS, process->shared[i].seals }, 0, NULL, FOR_STATE });
        }
    }
}
