/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <netinet/in.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "crac_listen.h"
#include "gate_addresses.h"
#include "stand_in_listeners.h"
#include "util/cleanup.h"

Address address_of(int fd) {
    Address address = { .length = sizeof(address.storage) };
    if (getsockname(fd, (struct sockaddr*) &address.storage, &address.length) != 0) {
        address.length = 0;
    }
    return address;
}

int address_open_stand_in(const Address* listener) {
    if (listener->storage.ss_family != AF_UNIX) {
        return crac_listen_port(&listener->storage) > 0 ? stand_in_open() : -1;
    }
    /* The kernel chooses a name. */
    const struct sockaddr nameless = { .sa_family = AF_UNIX };
    SCOPED_FD fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(fd, &nameless, sizeof(nameless.sa_family)) != 0 || listen(fd, SOMAXCONN) != 0) {
        return -1;
    }
    return take_descriptor(&fd);
}

static bool is_wildcard(const Address* address) {
    struct sockaddr_storage any = { .ss_family = address->storage.ss_family };
    crac_listen_set_port(&any, crac_listen_port(&address->storage));
    return crac_listen_is_same(&any, &address->storage);
}

/* Only an address of this host can be bound. */
static bool is_of_this_host(const Address* address) {
    Address any_port = *address;
    crac_listen_set_port(&any_port.storage, 0);
    SCOPED_FD fd = socket(any_port.storage.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return bind(fd, (struct sockaddr*) &any_port.storage, any_port.length) == 0;
}

bool address_reaches(const Address* asked, const Address* listener) {
    if (asked->storage.ss_family == AF_UNIX || listener->storage.ss_family == AF_UNIX) {
        /* What follows a name is zeros in both. */
        return memcmp(&asked->storage, &listener->storage, sizeof(struct sockaddr_un)) == 0;
    }
    if (crac_listen_port(&asked->storage) != crac_listen_port(&listener->storage)) {
        return false;
    }
    if (crac_listen_is_same(&asked->storage, &listener->storage) || is_wildcard(asked)) {
        return true;
    }
    return is_wildcard(listener) && is_of_this_host(asked);
}

Address address_for_family(const Address* stand_in, int family) {
    if (family != AF_INET6) {
        return *stand_in;
    }
    const struct sockaddr_in* plain = (const struct sockaddr_in*) &stand_in->storage;
    struct sockaddr_in6 mapped = { .sin6_family = AF_INET6, .sin6_port = plain->sin_port };
    mapped.sin6_addr.s6_addr16[5] = 0xFFFF;
    mapped.sin6_addr.s6_addr32[3] = plain->sin_addr.s_addr;
    Address address = { .length = sizeof(mapped) };
    memcpy(&address.storage, &mapped, sizeof(mapped));
    return address;
}
