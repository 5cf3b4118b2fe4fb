/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "host/walk.h"
#include "image/image_layout.h"
#include "util/allocation.h"
#include "util/error.h"

static bool belongs_to_image(const char* name) {
    return strcmp(name, MANIFEST_NAME) == 0 || strcmp(name, SIGNPOST_NAME) == 0 || strcmp(name, CRAC_TOOL_FILE) == 0
           || strncmp(name, GENERATION_PREFIX, strlen(GENERATION_PREFIX)) == 0;
}

bool walk(const char* root, WalkVisitor visit, void* context, Error* error) {
    FTS* tree = allocated(fts_open((char* const[]){ (char*) root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
    WalkStep step = WALK_ON;
    for (FTSENT* entry; step != WALK_FAILED && (entry = fts_read(tree)) != NULL;) {
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_F || entry->fts_info == FTS_SL) {
            step = WALK_PAST;
            if (!belongs_to_image(entry->fts_name)) {
                step = visit(entry->fts_path, entry->fts_statp, entry->fts_level, context, error);
            }
            fts_set(tree, entry, step == WALK_PAST ? FTS_SKIP : 0);
        }
    }
    fts_close(tree);
    return step != WALK_FAILED;
}
