/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "cracimage.h"
#include "multicast_recipe.h"
#include "socket_recipe.h"

/* Those that Java can set on a server socket or a datagram socket. A socket that lacks one skips it. */
static const struct {
    int level, name;
} OPTIONS[] = {
    { SOL_SOCKET, SO_REUSEADDR }, { SOL_SOCKET, SO_REUSEPORT }, { SOL_SOCKET, SO_KEEPALIVE },
    { SOL_SOCKET, SO_BROADCAST }, { SOL_SOCKET, SO_RCVBUF }, { SOL_SOCKET, SO_SNDBUF },
    { IPPROTO_IPV6, IPV6_V6ONLY }, { IPPROTO_IPV6, IPV6_TCLASS }, { IPPROTO_IP, IP_TOS },
    { IPPROTO_TCP, TCP_NODELAY }, { IPPROTO_TCP, TCP_KEEPIDLE }, { IPPROTO_TCP, TCP_KEEPINTVL }, { IPPROTO_TCP, TCP_KEEPCNT },
    { IPPROTO_IP, IP_MTU_DISCOVER }, { IPPROTO_IPV6, IPV6_MTU_DISCOVER },
    { IPPROTO_IP, IP_MULTICAST_TTL }, { IPPROTO_IP, IP_MULTICAST_LOOP }, { IPPROTO_IP, IP_MULTICAST_ALL },
    { IPPROTO_IPV6, IPV6_MULTICAST_HOPS }, { IPPROTO_IPV6, IPV6_MULTICAST_LOOP }, { IPPROTO_IPV6, IPV6_MULTICAST_ALL },
};

static int get_option(int fd, int level, int name) {
    int value;
    socklen_t length = sizeof(value);
    return getsockopt(fd, level, name, &value, &length) == 0 ? value : -1;
}

/* For a listening socket, TCP_INFO has the backlog in the place of tcpi_sacked. */
static int get_backlog(int fd) {
    struct tcp_info info;
    socklen_t length = sizeof(info);
    if (get_option(fd, SOL_SOCKET, SO_ACCEPTCONN) != 1) {
        return -1;
    }
    return getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &length) == 0 ? (int) info.tcpi_sacked : SOMAXCONN;
}

char* socket_recipe(int fd) {
    struct sockaddr_storage address;
    socklen_t length = sizeof(address);
    int type = get_option(fd, SOL_SOCKET, SO_TYPE);
    int fresh = getsockname(fd, (struct sockaddr*) &address, &length) == 0 ? socket(address.ss_family, type, 0) : -1;
    if (fresh < 0) {
        system_problem("cannot examine the socket %d", fd);
        return NULL;
    }

    char* recipe = format_text("socket %d %d %d ", type, (fcntl(fd, F_GETFL) & O_NONBLOCK) != 0, get_backlog(fd));
    for (socklen_t i = 0; i < length; i++) {
        recipe = format_text("%s%02x", recipe, ((unsigned char*) &address)[i]);
    }
    /* Only what was changed: setting a buffer size turns off its tuning by the kernel. */
    for (size_t i = 0; i < sizeof(OPTIONS) / sizeof(OPTIONS[0]); i++) {
        int level = OPTIONS[i].level, name = OPTIONS[i].name;
        int value = get_option(fd, level, name);
        if (value != get_option(fresh, level, name)) {
            bool doubled = level == SOL_SOCKET && (name == SO_RCVBUF || name == SO_SNDBUF);
            recipe = format_text("%s %d:%d:%d", recipe, level, name, doubled ? value / 2 : value);
        }
    }
    close(fresh);
    return type == SOCK_DGRAM && address.ss_family != AF_UNIX ? format_text("%s%s", recipe, multicast_recipe(fd)) : recipe;
}

/* A Unix socket's file outlives the process that bound it, and would refuse the bind. */
static void remove_stale_file(const struct sockaddr_un* address, socklen_t length, int type) {
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        return;
    }
    int probe = socket(AF_UNIX, type | SOCK_NONBLOCK, 0);
    if (connect(probe, (const struct sockaddr*) address, length) != 0 && errno == ECONNREFUSED) {
        unlink(address->sun_path);
    }
    close(probe);
}

/* Java listens for IPv4 on an IPv6 socket. Returns whether the address has an IPv4 form, which it then takes. */
static bool narrow_to_ipv4(struct sockaddr_storage* address, socklen_t* length) {
    struct sockaddr_in6 wide = *(struct sockaddr_in6*) address;
    if (wide.sin6_family != AF_INET6 || !(IN6_IS_ADDR_V4MAPPED(&wide.sin6_addr) || IN6_IS_ADDR_UNSPECIFIED(&wide.sin6_addr))) {
        return false;
    }
    struct sockaddr_in narrow = { .sin_family = AF_INET, .sin_port = wide.sin6_port, .sin_addr = { wide.sin6_addr.s6_addr32[3] } };
    memcpy(address, &narrow, *length = sizeof(narrow));
    return true;
}

int socket_recipe_open(const char* recipe) {
    struct sockaddr_storage address = { 0 };
    socklen_t length = 0;
    int type, nonblocking, backlog, used = 0;
    if (sscanf(recipe, "%d %d %d %n", &type, &nonblocking, &backlog, &used) != 3) {
        problem("the image's description of it is damaged");
        return -1;
    }
    for (recipe += used; length < sizeof(address) - 1 && recipe[0] > ' ' && recipe[1] > ' '; recipe += 2) {
        sscanf(recipe, "%2hhx", (unsigned char*) &address + length++);
    }

    int flags = nonblocking ? SOCK_NONBLOCK : 0;
    int fd = socket(address.ss_family, type | flags, 0);
    bool is_ipv6_only = strstr(recipe, format_text(" %d:%d:1", IPPROTO_IPV6, IPV6_V6ONLY)) != NULL;
    /* A datagram socket would go on sending to IPv6 addresses. */
    if (fd < 0 && type == SOCK_STREAM && !is_ipv6_only && narrow_to_ipv4(&address, &length)) {
        fd = socket(AF_INET, type | flags, 0);
    }
    for (int level, name, value; sscanf(recipe, "%d:%d:%d%n", &level, &name, &value, &used) == 3; recipe += used) {
        setsockopt(fd, level, name, &value, sizeof(value));
    }
    if (address.ss_family == AF_UNIX) {
        remove_stale_file((struct sockaddr_un*) &address, length, type);
    }
    bool bound = fd >= 0 && bind(fd, (struct sockaddr*) &address, length) == 0 && (backlog < 0 || listen(fd, backlog) == 0);
    if (bound ? multicast_recipe_apply(fd, recipe) : system_problem("cannot bind it again")) {
        return fd;
    }
    close(fd);
    return -1;
}
