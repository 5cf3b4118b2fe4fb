/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <time.h>

#include "cracimage.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/process_plan.h"
#include "pages/checksum.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file_io.h"

#define MAGIC      "ThawPln1"
#define PLAN_LIMIT (1 << 30)

#define COUNT_MEMBER(type, name, count) uint64_t count;

/* It follows the tables. */
typedef struct {
    PLAN_TABLES(COUNT_MEMBER)
    char magic[sizeof(MAGIC) - 1];
} Trailer;

bool planned_time_is_zero(PlannedTime time) {
    return time.seconds == 0 && time.nanos == 0;
}

PlannedTime planned_time_from_now(PlannedTime time, clockid_t clock) {
    struct timespec now;
    if (planned_time_is_zero(time) || clock_gettime(clock, &now) != 0) {
        return time;
    }
    const uint64_t nanos = time.nanos + (uint64_t) now.tv_nsec;
    return (PlannedTime){ time.seconds + (uint64_t) now.tv_sec + nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND };
}

bool planned_clock_tells_date(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
}

bool planned_timer_has_date(const PlannedDescriptor* timer) {
    return (timer->timer_flags & TFD_TIMER_ABSTIME) && planned_clock_tells_date((clockid_t) timer->clock);
}

uint32_t process_plan_add_bytes(ProcessPlan* plan, const void* bytes, size_t length) {
    size_t offset = plan->byte_count;
    plan->byte_count += roundup(length, sizeof(uint64_t));
    plan->bytes = allocated(realloc(plan->bytes, plan->byte_count + 1));
    memset(mempcpy(plan->bytes + offset, bytes, length), 0, plan->byte_count - offset - length);
    return (uint32_t) offset;
}

uint32_t process_plan_add_text(ProcessPlan* plan, const char* text) {
    return process_plan_add_bytes(plan, text, strlen(text) + 1);
}

bool process_plan_write(const ProcessPlan* plan, int fd) {
    Trailer trailer = { 0 };
    memcpy(trailer.magic, MAGIC, sizeof(trailer.magic));
    uint64_t offset = 0;
#define WRITE_TABLE(type, name, count) \
    if (!write_at(fd, plan->name, plan->count * sizeof(type), offset)) { \
        return false; \
    } \
    offset += plan->count * sizeof(type); \
    trailer.count = plan->count;
    PLAN_TABLES(WRITE_TABLE)
    return write_at(fd, &trailer, sizeof(trailer), offset);
}

static bool find_tables(ProcessPlan* plan, char* block, uint64_t size) {
    Trailer trailer;
    memcpy(&trailer, block + size - sizeof(trailer), sizeof(trailer));
    uint64_t offset = 0;
#define FIND_TABLE(type, name, count) \
    plan->name = (type*) (block + MIN(offset, size)); \
    plan->count = MIN(trailer.count, size); \
    offset += plan->count * sizeof(type);
    PLAN_TABLES(FIND_TABLE)
    return memcmp(trailer.magic, MAGIC, sizeof(trailer.magic)) == 0 && offset + sizeof(trailer) == size
           && plan->process_count == 1 && plan->thread_count > 0;
}

bool process_plan_read(ProcessPlan* plan, const Image* image, Error* error) {
    const FileRecord* part = manifest_find_part(image_manifest(image), PLAN_NAME);
    if (part == NULL || part->size < sizeof(Trailer) || part->size > PLAN_LIMIT) {
        return fail_as(error, ERROR_DAMAGED, "the image has no usable " PLAN_NAME "; take a new checkpoint");
    }
    OWNED char* block = allocate(part->size);
    SCOPED(PageSource)* source = image_open_part(image, part, error);
    if (source == NULL || !pages_read(source, (Section){ 0, part->size }, block, error)) {
        return false;
    }
    if (checksum_bytes(block, part->size) != part->checksum || !find_tables(plan, block, part->size)) {
        return fail_as(error, ERROR_DAMAGED, "the image is damaged: " PLAN_NAME " is not as it was written");
    }
    plan->process = (PlannedProcess*) TAKE(block);
    return true;
}
