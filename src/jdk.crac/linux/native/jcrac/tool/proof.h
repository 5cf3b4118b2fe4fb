/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_PROOF_H
#define JCRAC_PROOF_H

#include <stdbool.h>
#include <stdint.h>

#include "cracimage.h"
#include "tool/sample.h"
#include "util/error.h"
#include "util/strings_list.h"

/* Compares a restored run of a tool with a normal one. If they agree, the image serves such runs from then on. */
typedef struct {
    Image* image;
    const char* place; /* the image's directory as the user knows it */
    const Sample* sample;
    const Strings* command;
    size_t start_words; /* of the command; they stay as they are in a copy of the sample */
    int timeout_seconds;
    /*
     * The status of the warm-up if the command is its own, and otherwise -1. Only such a proof shows which inputs
     * each run reads again, and it trains the image too.
     */
    int warm_up_status;
    /* The results */
    int64_t normal_millis, restored_millis;
} Proof;

/* Publishes the image again, so it has to be opened again. Says what the user should know. */
bool proof_give(Proof* proof, Error* error);

#endif
