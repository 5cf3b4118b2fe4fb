/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cached_parts.h"
#include "criu.h"
#include "opening.h"

/* Nobody can put a file there. */
static int open_empty_directory(void) {
    int fd = open("/proc/self/ns", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 || system_problem("cannot open /proc/self/ns") ? fd : -1;
}

static int start_helper(const char* url, const Options* options, Message* message) {
    char* program = format_text("%s/" CRAC_STORE_PROGRAM, dirname(engine_path()));
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? handover_fork(&(Handover) { .message = message }, &ends[1], 1) : -1;
    if (pid == 0) {
        /* What the dynamic linker has to say arrives as a problem. */
        int channel = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
            dup2(channel, fd);
        }
        const char* command = options->trust.count > 0 ? CRAC_STORE_FETCH : CRAC_STORE_FETCH_UNSIGNED;
        execl(program, program, command, url, options->store_timeout, format_text("%" PRIu64, options->cache_bytes), options->cache, NULL);
        dprintf(channel, "cannot run %s: %m", program);
        _exit(1);
    } else if (pid < 0) {
        system_problem("cannot run %s", program);
        return -1;
    }
    close(ends[1]);
    return ends[0];
}

static bool receive_file(int channel, int* fd) {
    char text[4096];
    ssize_t length = receive_with_descriptor(channel, text, sizeof(text), fd);
    return *fd >= 0 || (length > 0 ? problem("%.*s", (int) length - (text[length - 1] == '\n'), text)
                                   : problem("the process that downloads it has died"));
}

static int open_in_store(const char* url, const Options* options, Manifest* manifest, Message* message) {
    int channel = start_helper(url, options, message), text = -1, file = -1, progress = -1;
    bool ok = channel >= 0 && receive_file(channel, &text) && image_read_manifest(text, manifest)
           && receive_file(channel, &file) && receive_file(channel, &progress);
    Download download = { file, channel, NULL };
    if (ok && lseek(progress, 0, SEEK_END) > 0) {
        ok = (download.progress = download_map_progress(progress, download_offset(manifest, manifest->parts + manifest->part_count))) != NULL;
    }
    uint64_t checksum;
    if (ok && checksum_file(text, 0, (uint64_t) lseek(text, 0, SEEK_END), &checksum)) {
        uint64_t size = download_offset(manifest, manifest->parts + manifest->part_count);
        cached_parts_follow_store(url, downloaded_name(checksum, size), manifest, options);
    }
    close(text);
    close(progress);
    if (!ok) {
        return -1;
    }
    image_access(manifest)->download = download;
    return open_empty_directory();
}

static bool unlock(int generation, Manifest* manifest, const Options* options) {
    PublicKeys trusted = { 0 };
    if (!options_read_keys(&options->trust, &trusted) || (trusted.count > 0 && !image_trust(generation, manifest, &trusted))) {
        return false;
    } else if (manifest->recipient_count > 0 && options->key_file == NULL) {
        return problem("it is sealed; give its secret key with -XX:CRaCEngineOptions=key_file=PATH");
    } else if (manifest->recipient_count == 0 && options->key_file != NULL) {
        return problem("it is not sealed, and a key was given for it; seal it, or restore without the key");
    }
    return manifest->recipient_count == 0 || image_unseal(generation, manifest, options->key_file);
}

static bool is_of_root(int directory, const char* name) {
    struct stat status;
    return fstatat(directory, name, &status, 0) != 0 || status.st_uid == 0
        || problem("it belongs to the user %u, whose code would run as root; restore it as that user, give it to root "
                   "with chown -R, or allow this with -XX:CRaCEngineOptions=as_root", status.st_uid);
}

static bool check_owner(int generation, const Manifest* manifest, const Options* options) {
    if (geteuid() != 0 || options->as_root || options->trust.count > 0) {
        return true;
    }
    bool ok = is_of_root(generation, ".") && is_of_root(generation, "../" MANIFEST_NAME);
    for (size_t i = 0; ok && i < manifest->part_count; i++) {
        ok = is_of_root(generation, manifest->parts[i].path);
    }
    return ok;
}

static int open_in_directory(const char* path, const Options* options, Manifest* manifest) {
    int generation = image_open(path, manifest);
    return generation >= 0 && image_check_parts(generation, manifest) && check_owner(generation, manifest, options)
         ? generation : -1;
}

int opening_image(const char* place, const Options* options, Manifest* manifest, Message* message) {
    int generation = is_store_url(place) ? open_in_store(place, options, manifest, message)
                                         : open_in_directory(place, options, manifest);
    return generation >= 0 && unlock(generation, manifest, options) ? generation : -1;
}

void opening_end(const Manifest* manifest) {
    if (manifest->access != NULL) {
        send(manifest->access->download.channel, &(Section) { 0, 0 }, sizeof(Section), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}

int opening_directory_for_criu(Handover* handover, int generation, const Manifest* manifest) {
    if (manifest->access == NULL) {
        return generation;
    }
    Download* download = &manifest->access->download;
    download->file = handover_raise(handover, download->file);
    download->channel = handover_raise(handover, download->channel);
    return handover_descriptor(handover, CRAC_KEY_CLOSE, open_empty_directory());
}
