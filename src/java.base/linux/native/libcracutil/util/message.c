/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/message.h"
#include "util/strings_list.h"

void message_add(Message* message, CracKey key, const char* format, ...) {
    va_list args;
    va_start(args, format);
    OWNED char* value = format_list(format, args);
    va_end(args);
    strings_add(&message->fields, "%s=%s", crac_key_name(key), value);
}

const char* message_next(const Message* message, CracKey key, size_t* position) {
    const char* value = NULL;
    while (value == NULL && *position < message->fields.count) {
        value = crac_field_value(message->fields.items[(*position)++], key);
    }
    return value;
}

const char* message_last(const Message* message, CracKey key, const char* fallback) {
    size_t position = 0;
    for (const char* value; (value = message_next(message, key, &position)) != NULL;) {
        fallback = value;
    }
    return fallback;
}

int64_t message_number(const Message* message, CracKey key) {
    return atoll(message_last(message, key, "-1"));
}

bool message_is_true(const Message* message, CracKey key) {
    return strcmp(message_last(message, key, ""), "true") == 0;
}

bool message_has(const Message* message, CracKey key, const char* value) {
    const char* each;
    for (size_t i = 0; (each = message_next(message, key, &i)) != NULL;) {
        if (strcmp(each, value) == 0) {
            return true;
        }
    }
    return false;
}

const char* message_next_option(const Message* message, const char* prefix, size_t* position) {
    for (const char* option; (option = message_next(message, CRAC_KEY_OPTION, position)) != NULL;) {
        if (strncmp(option, prefix, strlen(prefix)) == 0) {
            return option + strlen(prefix);
        }
    }
    return NULL;
}

const char* message_last_option(const Message* message, const char* prefix, const char* fallback) {
    size_t position = 0;
    for (const char* value; (value = message_next_option(message, prefix, &position)) != NULL;) {
        fallback = value;
    }
    return fallback;
}

/* Buffering cannot take too much: the two sides of a channel take turns. */
bool message_read(Message* message, int fd) {
    SCOPED(FILE)* in = fdopen(dup(fd), "r");
    if (in == NULL) {
        return false;
    }
    OWNED char* item = NULL;
    size_t capacity = 0;
    ssize_t length;
    while ((length = getdelim(&item, &capacity, '\0', in)) > 1) {
        strings_add(&message->fields, "%s", item);
    }
    return length == 1;
}

bool message_write(const Message* message, int fd) {
    FILE* out = fdopen(dup(fd), "w");
    if (out == NULL) {
        return false;
    }
    for (size_t i = 0; i < message->fields.count; i++) {
        fwrite(message->fields.items[i], 1, strlen(message->fields.items[i]) + 1, out);
    }
    fputc('\0', out);
    bool ok = !ferror(out);
    return fclose(out) == 0 && ok;
}

int message_to_file(const Message* message) {
    SCOPED_FD fd = memfd_create("message", 0);
    if (fd < 0 || !message_write(message, fd) || lseek(fd, 0, SEEK_SET) != 0) {
        return -1;
    }
    return take_descriptor(&fd);
}

Strings message_all(const Message* message, CracKey key) {
    Strings list = { 0 };
    const char* value;
    for (size_t i = 0; (value = message_next(message, key, &i)) != NULL;) {
        strings_add(&list, "%s", value);
    }
    return list;
}

void Message_cleanup(Message* message) {
    Strings_cleanup(&message->fields);
}
