/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cache/keeping.h"
#include "cache/variants.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/image_writer.h"
#include "image/keys.h"
#include "image/revision.h"
#include "options.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"
#include "util/message.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

/* After so many images of one code that no start has used, the next waits until the first of them has expired. */
#define MOST_UNUSED 3

/* Of the replicas that miss within such a time, one writes to a store. */
#define STORE_CLAIM_SECONDS 60
/* The clients wait meanwhile. */
#define STORE_CLAIM_TIMEOUT "1"

#define ANSWER_BYTES 1024

static const char* field(const Message* miss, CracKey key) {
    return message_last(miss, key, "");
}

static bool run_store(const char* command, const char* url, const char* timeout, const char* first, const char* second,
                      Error* error) {
    OWNED char* home = jdk_home();
    OWNED char* program = format_text("%s/lib/" CRAC_STORE_PROGRAM, home);
    const char* words[] = { program, command, url, timeout, first, second, NULL };
    SCOPED_FD output = memfd_create("output", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t pid;
    int status;
    errno = posix_spawn(&pid, program, &actions, NULL, (char**) words, environ);
    if (errno != 0 || waitpid(pid, &status, 0) != pid) {
        return fail_system(error, "cannot run %s", program);
    }
    char answer[ANSWER_BYTES] = "";
    if (status != 0) {
        bool has_answer = pread(output, answer, sizeof(answer) - 1, 0) > 0;
        answer[strcspn(answer, "\n")] = '\0';
        return fail(error, "%s",
                    has_answer ? answer + (starts_with(answer, "jcrac: ") ? strlen("jcrac: ") : 0)
                               : "the store's helper has died");
    }
    return true;
}

static bool is_of_same(const Variant* variant, const Message* miss, CracKey key) {
    return strcmp(field(&variant->record, key), field(miss, key)) == 0;
}

static bool is_worth_writing(const Message* miss, Error* error) {
    SCOPED(Variants) variants = variants_of(field(miss, CRAC_KEY_PROGRAM));
    int unused = 0;
    bool was_of_use = false;
    for (const Variant* each = variants.items; each < variants.items + variants.count; each++) {
        /* Only those count that are newer than the last good hit. */
        was_of_use |= each->hits > 0 && each->fault == NULL;
        unused += !was_of_use && is_of_same(each, miss, CRAC_KEY_CODE_DIGEST);
        bool is_new = each->hits == 0 ? each->used_nanos > message_number(miss, CRAC_KEY_LAUNCHED)
                                      : each->created > message_number(miss, CRAC_KEY_LAUNCHED) / NANOS_PER_SECOND;
        if (is_new && each->fault == NULL && is_of_same(each, miss, CRAC_KEY_OPTIONS_DIGEST)) {
            return fail(error, "another start has just written one");
        }
    }
    if (unused >= MOST_UNUSED) {
        return fail(error,
                    "its last %d were of no use, so no more are written until those expire; jcrac cache list says why",
                    unused);
    }
    return true;
}

static bool claim(const Message* miss, Error* error) {
    const char* root = field(miss, CRAC_KEY_ROOT);
    const char* program = field(miss, CRAC_KEY_PROGRAM);
    if (!image_make_directory(root, error) || !image_make_directory(program, error)) {
        return error_wrap(error, "%s: %s", root, error_text(error));
    }
    if (!variants_check_private(root, error) || !variants_check_private(program, error)) {
        return false;
    }
    OWNED char* path = format_text("%s/" VARIANTS_LOCK, program);
    SCOPED_FD lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (lock < 0 || access(program, W_OK) != 0) {
        return fail_system(error, "cannot write to %s", program);
    }
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? fail(error, "another start is writing one")
                                    : fail_system(error, "cannot lock %s", path);
    }
    variants_prune(root, program, (uint64_t) message_number(miss, CRAC_KEY_SIZE_LIMIT));
    if (!is_worth_writing(miss, error)) {
        return false;
    }
    const char* url = message_last(miss, CRAC_KEY_VACANT, NULL);
    OWNED char* name = format_text("claim-%ld", time(NULL) / STORE_CLAIM_SECONDS);
    if (url != NULL && !run_store(CRAC_STORE_CLAIM, url, STORE_CLAIM_TIMEOUT, name, NULL, error)) {
        return false;
    }
    return send_with_descriptor(STDOUT_FILENO, "", 1, lock) || fail_system(error, "cannot pass the lock on");
}

static bool publish_in_store(const Message* miss, const char* url, Error* error) {
    const char* directory = field(miss, CRAC_KEY_DIRECTORY);
    Options options = options_default();
    SecretKey key;
    if (!options_parse(&options, field(miss, CRAC_KEY_OPTIONS), error)
        || !keys_read_secret(&key, options.key_file, error)) {
        return false;
    }
    SCOPED(Image)* image = image_open(directory, error);
    if (image == NULL) {
        return false;
    }
    if (!image_is_sealed(image)) {
        return fail(error, "images in a store must be sealed, and encrypt_to names no key");
    }
    if (!revision_sign(image, &key, error)
        || !run_store(CRAC_STORE_PUSH, url, options.store_timeout, directory, options.key_file, error)) {
        return false;
    }
    /* What this host knows of that place is about the image that was there. */
    OWNED char* notes = format_text("%s/place%s", field(miss, CRAC_KEY_PROGRAM), strrchr(url, '-'));
    remove_tree(notes);
    remove_tree(directory);
    return true;
}

static bool write_record(const Message* miss, Error* error) {
    SCOPED(Message) record = { 0 };
    const CracKey keys[] = { CRAC_KEY_MAIN, CRAC_KEY_MISS, CRAC_KEY_OPTIONS_DIGEST, CRAC_KEY_CODE_DIGEST,
                             CRAC_KEY_MAX_AGE };
    for (size_t i = 0; i < COUNT(keys); i++) {
        message_add(&record, keys[i], "%s", field(miss, keys[i]));
    }
    message_add(&record, CRAC_KEY_CREATED, "%ld", time(NULL));
    return variant_write_record(field(miss, CRAC_KEY_DIRECTORY), &record, error);
}

static bool commit(const Message* miss, Error* error) {
    const char* directory = field(miss, CRAC_KEY_DIRECTORY);
    const char* objection = message_last(miss, CRAC_KEY_OBJECTION, NULL);
    const char* url = message_last(miss, CRAC_KEY_VACANT, NULL);
    if (objection == NULL && url != NULL) {
        if (publish_in_store(miss, url, error)) {
            return true;
        }
        objection = copy_text(error_text(error));
    }
    if (objection != NULL) {
        variant_set_aside(directory, objection);
    }
    if (!write_record(miss, error)) {
        remove_tree(directory);
        return false;
    }
    variants_prune(field(miss, CRAC_KEY_ROOT), field(miss, CRAC_KEY_PROGRAM),
                   (uint64_t) message_number(miss, CRAC_KEY_SIZE_LIMIT));
    OWNED char* fault = variant_find_fault(directory);
    return fault == NULL || fail(error, "%s", fault);
}

static int run(bool (*command)(const Message* miss, Error* error)) {
    Message miss = { 0 }, variables = { 0 };
    message_read(&miss, STDIN_FILENO);
    int kept = (int) message_number(&miss, CRAC_KEY_CLOSE);
    if (lseek(kept, 0, SEEK_SET) == 0) {
        message_read(&variables, kept);
    }
    const char* variable;
    for (size_t i = 0; (variable = message_next(&variables, CRAC_KEY_STORE_ENV, &i)) != NULL;) {
        putenv((char*) variable);
    }
    /* The JVM's sockets must close when it closes them. */
    close_from(STDERR_FILENO + 1);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    SCOPED(Error) error = { 0 };
    if (command(&miss, &error)) {
        return 0;
    }
    printf("%s", error_text(&error));
    return 1;
}

int cache_claim(void) {
    return run(claim);
}

int cache_commit(void) {
    return run(commit);
}
