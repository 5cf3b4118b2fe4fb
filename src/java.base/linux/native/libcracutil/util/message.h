/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_MESSAGE_H
#define CRAC_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "crac_protocol.h"
#include "util/strings_list.h"

/* A message of crac_protocol.h. Starts out zeroed. Its values stay in place. */
typedef struct {
    Strings fields;
} Message;

void message_add(Message* message, CracKey key, const char* format, ...) __attribute__((format(printf, 3, 4)));

/* The key's next value, or NULL. Start with *position at 0. */
const char* message_next(const Message* message, CracKey key, size_t* position);

/* Copies of all of the key's values. */
Strings message_all(const Message* message, CracKey key);

/* The key's last value, or the fallback. */
const char* message_last(const Message* message, CracKey key, const char* fallback);

/* -1 if the key is missing. */
int64_t message_number(const Message* message, CracKey key);
bool message_is_true(const Message* message, CracKey key);

/* Whether any of the key's values is that one. */
bool message_has(const Message* message, CracKey key, const char* value);

/* The same two for the VM's options that have a prefix. They return what follows it. */
const char* message_next_option(const Message* message, const char* prefix, size_t* position);
const char* message_last_option(const Message* message, const char* prefix, const char* fallback);

bool message_read(Message* message, int fd);
bool message_write(const Message* message, int fd);

/* Returns a file in memory that has it, for a program that this process executes. Or -1, with errno. */
int message_to_file(const Message* message);

void Message_cleanup(Message* message);

#endif
