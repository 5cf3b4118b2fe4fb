/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <sys/prctl.h>
#include <sys/syscall.h>

#include "image/process_plan.h"
#include "restorer/process_state.h"
#include "restorer/script.h"

static void set_layout(struct prctl_mm_map layout, int64_t least, Script* script) {
    uint64_t kept = ADDRESS(script_keep(script, &layout, sizeof(layout)));
    script_call(script,
                (Call){ SYS_prctl, { PR_SET_MM, PR_SET_MM_MAP, kept, sizeof(layout) }, least, NULL, FOR_LAYOUT });
}

/* gVisor lacks the call, and so does a kernel without CONFIG_CHECKPOINT_RESTORE. A process only depends on the break.
 */
static void restore_layout(const ProcessPlan* process, bool needs_break, Script* script) {
    const PlannedProcess* old = process->process;
    struct prctl_mm_map layout = {
        .start_code = old->code_start,
        .end_code = old->code_end,
        .start_data = old->data_start,
        .end_data = old->data_end,
        .start_brk = old->brk_start,
        .brk = old->brk,
        .start_stack = old->stack_start,
        .arg_start = old->arguments_start,
        .arg_end = old->arguments_end,
        .env_start = old->environment_start,
        .env_end = old->environment_end,
        /* Changing the link to the program needs a capability. */
        .exe_fd = UINT32_MAX,
    };
    set_layout(layout, needs_break ? 0 : OPTIONAL, script);
    /* An older kernel has less room for it. The process has its own copy. */
    layout.auxv = script_keep(script, process->bytes + old->auxv_at, old->auxv_length);
    layout.auxv_size = old->auxv_length;
    set_layout(layout, OPTIONAL, script);
}

void process_state_restore(const ProcessPlan* process, bool needs_break, Script* script) {
    const PlannedProcess* old = process->process;
    restore_layout(process, needs_break, script);
    for (uint64_t command = 1; command <= old->barriers; command <<= 1) {
        if (old->barriers & command) {
            script_call(script, (Call){ SYS_membarrier, { command }, 0, NULL, FOR_STATE });
        }
    }
    if (old->lacks_huge_pages) {
        script_call(script, (Call){ SYS_prctl, { PR_SET_THP_DISABLE, 1 }, OPTIONAL, NULL, FOR_STATE });
    }
    if (old->is_subreaper) {
        script_call(script, (Call){ SYS_prctl, { PR_SET_CHILD_SUBREAPER, 1 }, 0, NULL, FOR_STATE });
    }
    if (old->is_private) {
        script_call(script, (Call){ SYS_prctl, { PR_SET_DUMPABLE, 0 }, 0, NULL, FOR_STATE });
    }
    for (const PlannedAction* action = process->actions; action < process->actions + process->action_count; action++) {
        uint64_t kept = ADDRESS(script_keep(script, &action->handler, sizeof(*action) - sizeof(action->signal)));
        script_call(script,
                    (Call){ SYS_rt_sigaction, { action->signal, kept, 0, sizeof(action->mask) }, 0, NULL, FOR_STATE });
    }
}
