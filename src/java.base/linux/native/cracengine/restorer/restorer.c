/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "image/manifest.h"
#include "image/process_plan.h"
#include "platform/platform.h"
#include "restore/plan.h"
#include "restore/provide/prefetch.h"
#include "restorer/address_space.h"
#include "restorer/cpu.h"
#include "restorer/extents.h"
#include "restorer/lazy_pages.h"
#include "restorer/process_state.h"
#include "restorer/restorer.h"
#include "restorer/saved_descriptors.h"
#include "restorer/script.h"
#include "restorer/shared_memory.h"
#include "restorer/threads.h"
#include "restorer/timers.h"
#include "restorer/vdso.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/proc_files.h"

#define LOADER_STACK_BYTES (256 << 10)
/* What script_keep takes for a small struct. */
#define SMALL_BYTES 64
/* For the layout of the process and its auxiliary vector. */
#define STATE_BYTES (4 << 10)
/* A sandbox's sigreturn may read the largest frame that the CPU has. */
#define SLACK_BYTES (16 << 10)

struct Restorer {
    RestorePlan* plan;
    ProcessPlan process;
    Vdso vdso;
    AddressSpace space;
    int* shared; /* a descriptor for each entry of the process's shared memory */

    /* The loader is the thread that maps the anonymous memory, and then faults the working set in. */
    bool has_loader;
    pthread_t loader;
    Script loaded;
    Script mapped; /* what the main thread has done at once */
    sem_t has_mapped;
    atomic_bool must_stop;
};

static void map_anonymous(Restorer* restorer) {
    for (size_t i = 0; i < restorer->process.mapping_count; i++) {
        if (restorer->process.mappings[i].source == MAPS_NOTHING) {
            address_space_try(&restorer->space, i, -1, &restorer->loaded);
        }
    }
}

static void* load(void* context) {
    Restorer* restorer = context;
    map_anonymous(restorer);
    /* No thread can map while another faults a range in. */
    TEMP_FAILURE_RETRY(sem_wait(&restorer->has_mapped));
    prefetch_here(restorer->plan, &restorer->must_stop);
    return NULL;
}

static bool start_loading(Restorer* restorer, Error* error) {
    RestorePlan* plan = restorer->plan;
    AddressSpace* space = &restorer->space;
    space->memory_file =
        plan_give(plan, CRAC_KEY_CLOSE, plan_open_part(plan, image_manifest(plan->image)->memory, error), error);
    if (space->memory_file < 0) {
        return false;
    }
    prefetch_plan_single_faults(plan, &restorer->process);
    space->extents = extents_choose(&restorer->process, plan, space->memory_file);
    space->first_pages_file = plan->first_pages_file;
    space->faults = plan->page_server;
    if (plan->page_server >= 0 && !lazy_pages_hand_over(plan->page_server, &space->extents, error)) {
        return false;
    }
    /* A page that is still missing would be loaded as zeros, until the script has registered it. */
    restorer->must_stop = plan->page_server >= 0;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, LOADER_STACK_BYTES);
    restorer->has_loader = pthread_create(&restorer->loader, &small, load, restorer) == 0;
    if (!restorer->has_loader) {
        map_anonymous(restorer);
    }
    return true;
}

static const char* path_of(const Restorer* restorer, const PlannedMapping* mapping) {
    return restorer->process.bytes + mapping->path_at;
}

static bool is_carried(const Manifest* manifest, const char* path) {
    for (size_t i = 0; i < manifest->carried_count; i++) {
        if (strcmp(manifest->carried[i].path, path) == 0) {
            return true;
        }
    }
    return false;
}

/* It comes before the checks, which say what is wrong with a file, so that the loader can work beside those. */
static void map_files_early(Restorer* restorer) {
    SCOPED_FD fd = -1;
    const char* opened = NULL;
    for (size_t i = 0; i < restorer->process.mapping_count; i++) {
        const PlannedMapping* mapping = &restorer->process.mappings[i];
        if (mapping->source != MAPS_FILE || mapping->open_flags != O_RDONLY) {
            continue;
        }
        if (opened != path_of(restorer, mapping)) {
            opened = path_of(restorer, mapping);
            descriptor_cleanup(&fd);
            if (!is_carried(image_manifest(restorer->plan->image), opened)) {
                fd = open(opened, O_RDONLY | O_NONBLOCK | O_NOCTTY);
            }
        }
        if (fd >= 0) {
            address_space_try(&restorer->space, i, fd, &restorer->mapped);
        }
    }
}

Restorer* restorer_begin(RestorePlan* plan, Error* error) {
    OWNED Restorer* restorer = allocate(sizeof(*restorer));
    restorer->plan = plan;
    sem_init(&restorer->has_mapped, 0, 0);
    restorer->loaded.is_at_once = restorer->mapped.is_at_once = true;
    if (!process_plan_read(&restorer->process, plan->image, error) || !vdso_find(&restorer->vdso, error)) {
        return NULL;
    }
    restorer->space = (AddressSpace){
        .plan = &restorer->process,
        .memory_file = -1,
        .is_put = allocate(restorer->process.mapping_count * sizeof(bool)),
    };
    if (plan->has_memory) {
        if (!start_loading(restorer, error)) {
            return NULL;
        }
        map_files_early(restorer);
    }
    sem_post(&restorer->has_mapped);
    return TAKE(restorer);
}

/* The file of the last mapping, which the next is likely to share. */
typedef struct {
    const PlannedMapping* mapping;
    int fd;
} LastFile;

static void LastFile_cleanup(LastFile* last) {
    descriptor_cleanup(&last->fd);
}

static int file_of(const Restorer* restorer, const PlannedMapping* mapping, LastFile* last, Error* error) {
    if (mapping->source == MAPS_SHARED_MEMORY) {
        return restorer->shared[mapping->shared];
    }
    if (last->fd < 0 || last->mapping->path_at != mapping->path_at
        || last->mapping->open_flags != mapping->open_flags) {
        LastFile_cleanup(last);
        const char* path = path_of(restorer, mapping);
        *last = (LastFile){ mapping, plan_open_file(restorer->plan, path, (int) mapping->open_flags, error) };
    }
    return last->fd;
}

static bool map_files(Restorer* restorer, Error* error) {
    SCOPED(LastFile) last = { .fd = -1 };
    for (size_t i = 0; i < restorer->process.mapping_count; i++) {
        const PlannedMapping* mapping = &restorer->process.mappings[i];
        if (mapping->source == MAPS_FILE && plan_has_substitute(restorer->plan, path_of(restorer, mapping))) {
            /* The script replaces what was mapped early. */
            restorer->space.is_put[i] = false;
        }
        if (mapping->source == MAPS_NOTHING || restorer->space.is_put[i]) {
            continue;
        }
        int fd = file_of(restorer, mapping, &last, error);
        if (fd < 0) {
            return false;
        }
        address_space_try(&restorer->space, i, fd, &restorer->mapped);
    }
    return script_check(&restorer->mapped, error);
}

/* The JVM closes the files that these need. */
static bool list_other_mappings(Restorer* restorer, Script* script, Error* error) {
    SCOPED(LastFile) last = { .fd = -1 };
    for (size_t i = 0; i < restorer->process.mapping_count; i++) {
        const PlannedMapping* mapping = &restorer->process.mappings[i];
        if (restorer->space.is_put[i]) {
            continue;
        }
        int fd = -1;
        if (mapping->source != MAPS_NOTHING) {
            fd = file_of(restorer, mapping, &last, error);
            fd = fd < 0 ? -1 : plan_give(restorer->plan, CRAC_KEY_CLOSE, dup(fd), error);
            if (fd < 0) {
                return false;
            }
        }
        address_space_list(&restorer->space, i, fd, script);
    }
    return true;
}

static bool is_wanted(const ProcessPlan* process, uint64_t start, uint64_t end) {
    for (const PlannedMapping* mapping = process->mappings; mapping < process->mappings + process->mapping_count;
         mapping++) {
        /* It must not touch one either, or the kernel would join the two. */
        if (mapping->start <= end && start <= mapping->end) {
            return true;
        }
    }
    return process->process->vdso.start <= end && start <= process->process->vdso.end;
}

/* The kernel chooses a random place. One that the JVM needs stays taken until the script clears it. */
static char* map_area(const ProcessPlan* process, size_t size) {
    for (size_t length = size;; length *= 2) {
        char* area = mmap(NULL, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (area == MAP_FAILED) {
            return NULL;
        }
        for (size_t offset = PAGE_BYTES; offset + size <= length; offset += size) {
            if (!is_wanted(process, ADDRESS(area) + offset, ADDRESS(area) + offset + size)) {
                return mprotect(area + offset, size, PROT_READ | PROT_WRITE) == 0 ? area + offset : NULL;
            }
        }
    }
}

static size_t size_of_script(const Restorer* restorer) {
    const ProcessPlan* process = &restorer->process;
    size_t calls = VDSO_CALLS + PROCESS_STATE_CALLS + 2 * CPU_PROCESS_CALLS + process->mapping_count * CALLS_PER_MAPPING
                   + restorer->space.extents.count * CALLS_PER_EXTENT + process->guard_count + process->shared_count
                   + process->action_count + process->timer_count
                   + process->thread_count * (CALLS_PER_THREAD + ADVICE_PER_THREAD + 1)
                   + process->signal_count * CALLS_PER_SIGNAL;
    size_t data = SLACK_BYTES + STATE_BYTES + process->thread_count * (BYTES_PER_THREAD + SMALL_BYTES)
                  + process->signal_count * BYTES_PER_SIGNAL
                  + (restorer->space.extents.count + process->action_count + process->timer_count) * SMALL_BYTES;
    return script_size(calls, data);
}

/* The name of this program is the last thing on its stack. */
static uint64_t end_of_stack(void) {
    const char* name = (const char*) getauxval(AT_EXECFN);
    return roundup(ADDRESS(name + strlen(name) + 1), PAGE_BYTES);
}

static bool write_script(Restorer* restorer, Script* script, Error* error) {
    const ProcessPlan* process = &restorer->process;
    const size_t size = size_of_script(restorer);
    const size_t with_room = size + vdso_room(&restorer->vdso, &process->process->vdso);
    char* area = map_area(process, with_room);
    if (area == NULL) {
        return script_check(&(Script){ .failed.purpose = FOR_MEMORY, .failure = errno }, error);
    }
    *script = script_in(area, size);
    script_keep(script, NULL, SLACK_BYTES);
    message_add(restorer->plan->message, CRAC_KEY_RESTORER, CRAC_AREA_FORMAT, (size_t) area, (size_t) area + size);

    threads_leave_program(script);
    vdso_lay_aside(&restorer->vdso, script, area + size);
    address_space_clear(&restorer->space, area, with_room, end_of_stack(), script);
    if (!list_other_mappings(restorer, script, error)) {
        return false;
    }
    vdso_put_back(&restorer->vdso, process, script, area + size);
    address_space_finish(&restorer->space, script);
    shared_memory_seal(process, restorer->shared, script);
    process_state_restore(process, !image_manifest(restorer->plan->image)->brk_unused, script);
    threads_start(process, restorer->plan, script);
    return true;
}

static bool enter_directory(const Restorer* restorer, Error* error) {
    const PlannedProcess* old = restorer->process.process;
    SCOPED_FD directory =
        plan_open_file(restorer->plan, restorer->process.bytes + old->directory_at, O_PATH | O_DIRECTORY, error);
    if (directory < 0 || fchdir(directory) != 0) {
        return fail_system(error, "cannot enter its working directory %s", restorer->process.bytes + old->directory_at);
    }
    umask(old->umask);
    return true;
}

static bool stop_loading(Restorer* restorer, Error* error) {
    restorer->must_stop = true;
    if (restorer->has_loader) {
        pthread_join(restorer->loader, NULL);
    }
    return script_check(&restorer->loaded, error);
}

void restorer_finish(Restorer* restorer, Error* error) {
    RestorePlan* plan = restorer->plan;
    const Manifest* manifest = image_manifest(plan->image);
    if (restorer->space.memory_file < 0 && !start_loading(restorer, error)) {
        return;
    }
    restorer->shared = shared_memory_open(&restorer->process, plan, error);
    if (restorer->shared == NULL || !map_files(restorer, error)) {
        return;
    }
    if (!saved_descriptors_open(&restorer->process, plan, restorer->shared, error)) {
        return;
    }
    OWNED char* engine = own_program();
    if (!platform_prepare(manifest->cpu_features, error) || !timers_create(&restorer->process, error)) {
        return;
    }
    Script script;
    if (!stop_loading(restorer, error) || !write_script(restorer, &script, error)) {
        return;
    }
    if (!enter_directory(restorer, error) || !prefetch_into_jvm(plan, error) || !plan_pass_message(plan, error)) {
        return;
    }
    OWNED char* channel = format_text("%d", (int) manifest->channel);
    saved_descriptors_close_others(&restorer->process, plan);
    script_run(&script, engine, channel, error);
}
