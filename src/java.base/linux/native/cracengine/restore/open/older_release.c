/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "host/own_jdk.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "pages/codec.h"
#include "pages/page_stream.h"
#include "restore/command.h"
#include "restore/helper/helper.h"
#include "restore/open/older_command.h"
#include "restore/open/older_release.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"
#include "util/message.h"
#include "util/strings_list.h"
#include "util/trusted_way.h"

static bool has_newer_credentials(void) {
    for (char** variable = environ; *variable != NULL; variable++) {
        if (starts_with(*variable, CRAC_STORE_VARIABLES) || starts_with(*variable, "AWS_CONTAINER_CREDENTIALS_")
            || starts_with(*variable, "AWS_WEB_IDENTITY_")) {
            return true;
        }
    }
    return false;
}

/* The other JDK opens the directory again, and would run any user's image as root. */
static bool could_be_swapped(const Image* image, const Options* options) {
    if (geteuid() != 0 || options->as_root || options->trust.count > 0 || image_directory(image) == NULL) {
        return false;
    }
    OWNED char* path = realpath(image_directory(image), NULL);
    SCOPED_FD directory = path != NULL ? way_open_directory(0, path, false, IGNORE_ERROR) : -1;
    struct stat status;
    return fstat(directory, &status) != 0 || status.st_uid != 0 || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

/* Whether its JDK cannot read it as it is. */
static bool is_unreadable_there(const Image* image) {
    const Manifest* manifest = image_manifest(image);
    if (manifest->version == 1) {
        /* That release knows no store, signature or seal, nor the packed files of later tools. */
        return !image_is_direct(image) || manifest_is_packed(manifest);
    }
    return image_download(image) != NULL && has_newer_credentials();
}

static bool copy_part(const Image* image, const FileRecord* part, const ImageWriter* writer, Error* error) {
    if (strcmp(part->path, MARKER_NAME) == 0 || strcmp(part->path, SIGNATURE_NAME) == 0) {
        return true;
    }
    /* The copy gets new checksums, which must not cover up damage. */
    if (!image_verify_part(image, part, error)) {
        return false;
    }
    OWNED char* name = unpacked_name(part->path);
    SCOPED(PageSource)* source = image_open_pages(image, part, error);
    if (source == NULL) {
        return false;
    }
    return image_write_pages(writer, name, source, CODEC_NONE, 0, error);
}

static bool write_plain_copy(const Image* image, const char* directory, Error* error) {
    const Manifest* manifest = image_manifest(image);
    ImageWriter writer = { 0 };
    if (!image_begin(&writer, directory, NULL, error)) {
        return false;
    }
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (!copy_part(image, &manifest->parts[i], &writer, error)) {
            return false;
        }
    }
    Manifest plain = manifest_copy(manifest);
    plain.part_count = 0;
    bool is_published = image_publish(&writer, &plain, error);
    ImageWriter_cleanup(&writer);
    return is_published;
}

/* The older JVM reaps no child, so an orphan does this, when this process has ended. */
static void remove_at_end(const char* directory) {
    pid_t jvm = getpid();
    pid_t child = fork();
    if (child == 0 && fork() == 0) {
        /* A service manager signals all of a service at once. */
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        setsid();
        close_from(STDIN_FILENO);
        struct pollfd ended = { .fd = (int) syscall(SYS_pidfd_open, jvm, 0), .events = POLLIN };
        while (kill(jvm, 0) == 0 && poll(&ended, 1, 1000) <= 0) {
        }
        remove_tree(directory);
    }
    if (child == 0) {
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

/* Returns its directory, or NULL. */
static char* make_plain_copy(const Image* image, Error* error) {
    const char* parent = getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp";
    if (image_is_sealed(image) && !is_in_memory(parent)) {
        parent = "/dev/shm";
    }
    char* directory = format_text("%s/crac-older-XXXXXX", parent);
    if (mkdtemp(directory) == NULL) {
        fail_system(error, "its JDK needs a plain copy of it, and %s cannot be written to", parent);
        return NULL;
    }
    remove_at_end(directory);
    return write_plain_copy(image, directory, error) ? directory : NULL;
}

void older_release_restore(Image* image, const RestoreCommand* command, const Options* options, Error* error) {
    OWNED char* java = own_jdk_program(image_manifest(image), "java", error);
    if (java == NULL) {
        return;
    }
    OWNED char* copy = NULL;
    /* The image of jcrac clone goes with the helpers. */
    if (is_unreadable_there(image) || could_be_swapped(image, options) || command->release >= 0) {
        copy = make_plain_copy(image, error);
        if (copy == NULL) {
            return;
        }
    }
    SCOPED(OlderCommand) older = { 0 };
    if (!older_command_make(&older, &command->message, java, image_manifest(image)->version == 1, copy, error)) {
        return;
    }
    helper_end_all(&command->message);
    execve(java, strings_to_vector(&older.words), strings_to_vector(&older.variables));
    fail_system(error, "cannot run %s", java);
}
