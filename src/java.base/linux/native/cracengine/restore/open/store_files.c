/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "image/download.h"
#include "image/manifest.h"
#include "options.h"
#include "restore/helper/hidden_child.h"
#include "restore/open/store_files.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/proc_files.h"

_Noreturn static void become_downloader(const char* program, const char* url, const Options* options, int socket) {
    /* What the dynamic linker has to say arrives as an error. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        dup2(socket, fd);
    }
    close_from(STDERR_FILENO + 1);
    const char* command = options->trust.count > 0 ? CRAC_STORE_FETCH : CRAC_STORE_FETCH_UNSIGNED;
    char* cache_limit = format_text("%" PRIu64, options->cache_bytes);
    execl(program, program, command, url, options->store_timeout, cache_limit, options->cache, NULL);
    dprintf(STDERR_FILENO, "cannot run %s: %m", program);
    _exit(1);
}

pid_t store_files_start(StoreFiles* files, const char* url, const Options* options, Error* error) {
    OWNED char* home = jdk_home();
    OWNED char* program = format_text("%s/lib/" CRAC_STORE_PROGRAM, home);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        fail_system(error, "cannot run %s", program);
        return -1;
    }
    SCOPED_FD other_end = ends[1];
    files->channel = ends[0];
    pid_t pid = fork_hidden();
    if (pid == 0) {
        become_downloader(program, url, options, other_end);
    }
    if (pid < 0) {
        fail_system(error, "cannot run %s", program);
    }
    return pid;
}

static bool receive_file(int socket, int* fd, Error* error) {
    char text[4096];
    ssize_t length = receive_with_descriptor(socket, text, sizeof(text), fd);
    if (*fd >= 0) {
        return true;
    }
    if (length <= 0) {
        return fail(error, "the process that downloads it has died");
    }
    return fail(error, "%.*s", (int) length - (text[length - 1] == '\n'), text);
}

static bool receive_three(StoreFiles* files, int socket, Error* error) {
    if (!receive_file(socket, &files->manifest, error)) {
        return false;
    }
    if (!receive_file(socket, &files->file, error)) {
        return false;
    }
    return receive_file(socket, &files->progress, error);
}

bool store_files_await(StoreFiles* files, Error* error) {
    return receive_three(files, files->channel, error);
}

void store_files_send(const StoreFiles* files, int socket) {
    const int all[] = { files->manifest, files->file, files->progress, files->channel };
    for (size_t i = 0; i < COUNT(all); i++) {
        send_with_descriptor(socket, "", 1, all[i]);
    }
}

bool store_files_receive(StoreFiles* files, int socket, Error* error) {
    if (!receive_three(files, socket, error)) {
        return false;
    }
    return receive_file(socket, &files->channel, error);
}

Image* store_files_open(const StoreFiles* files, Error* error) {
    SCOPED_FD text = files->manifest;
    SCOPED_FD progress = files->progress;
    SCOPED(Manifest) manifest = { 0 };
    if (!manifest_read(&manifest, text, error)) {
        return NULL;
    }
    Download download = { files->file, files->channel, NULL };
    if (lseek(progress, 0, SEEK_END) > 0) {
        download.progress = download_map_progress(progress, download_size(&manifest), error);
        if (download.progress == NULL) {
            return NULL;
        }
    }
    return image_in_download(&manifest, download);
}
