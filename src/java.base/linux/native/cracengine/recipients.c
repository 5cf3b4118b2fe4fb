/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "recipients.h"

bool recipients_read(const Options* options, PublicKeys* recipients) {
    const Strings* all = &options->encrypt_to;
    size_t first = all->count;
    while (first > 0 && strcmp(all->items[first - 1], "none") != 0) {
        first--;
    }
    return options_read_keys(&(Strings) { .items = all->items + first, .count = all->count - first }, recipients);
}

bool recipients_choose(Options* options, ImageWriter* writer) {
    if (options->key_file != NULL && options->encrypt_to.count == 0) {
        return problem("this JVM was given key_file, and its image would not be sealed; give it the engine option "
                       "encrypt_to=PUBLIC_KEY too, or encrypt_to=none");
    } else if (!recipients_read(options, &writer->recipients)) {
        return false;
    } else if (writer->recipients.count > 0 && options->keep_pids) {
        return problem("encrypt_to does not go with keep_pids; jcrac seal can seal such an image afterwards");
    }
    options->codec = writer->recipients.count > 0 && options->codec == CODEC_NONE ? CODEC_LZ4 : options->codec;
    return true;
}

bool recipients_dump(Criu* criu, Strings* command, const Options* options, const ImageWriter* writer) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 || fcntl(ends[1], F_SETFD, 0) != 0) {
        return system_problem("cannot make a channel to CRIU");
    }
    /* Each thread has a file. */
    raise_descriptor_limit();
    strings_add(command, "--image-sink=%d", ends[1]);
    bool ok = criu_start(criu, command, options);
    close(ends[1]);
    char name[NAME_MAX + 1];
    int fd;
    for (ssize_t length; ok && (length = receive_with_descriptor(ends[0], name, NAME_MAX, &fd)) > 0; ) {
        name[length] = '\0';
        ok = (fd >= 0 || problem("the JVM has more threads than the limit of open files allows")) && image_adopt_part(writer, name, fd);
    }
    close(ends[0]);
    return ok;
}
