/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "crac_listen.h"
#include "recipes/listeners.h"
#include "recipes/multicast_recipe.h"
#include "recipes/socket_recipe.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

#ifndef IPV6_MULTICAST_ALL
#define IPV6_MULTICAST_ALL 29
#endif

/* Those that Java can set on a server socket or a datagram socket. A socket that lacks one skips it. */
static const struct {
    int level, name;
} OPTIONS[] = {
    { SOL_SOCKET, SO_REUSEADDR },
    { SOL_SOCKET, SO_REUSEPORT },
    { SOL_SOCKET, SO_KEEPALIVE },
    { SOL_SOCKET, SO_BROADCAST },
    { SOL_SOCKET, SO_RCVBUF },
    { SOL_SOCKET, SO_SNDBUF },
    { IPPROTO_IPV6, IPV6_V6ONLY },
    { IPPROTO_IPV6, IPV6_TCLASS },
    { IPPROTO_IP, IP_TOS },
    { IPPROTO_TCP, TCP_NODELAY },
    { IPPROTO_TCP, TCP_KEEPIDLE },
    { IPPROTO_TCP, TCP_KEEPINTVL },
    { IPPROTO_TCP, TCP_KEEPCNT },
    { IPPROTO_IP, IP_MTU_DISCOVER },
    { IPPROTO_IPV6, IPV6_MTU_DISCOVER },
    { IPPROTO_IP, IP_MULTICAST_TTL },
    { IPPROTO_IP, IP_MULTICAST_LOOP },
    { IPPROTO_IP, IP_MULTICAST_ALL },
    { IPPROTO_IPV6, IPV6_MULTICAST_HOPS },
    { IPPROTO_IPV6, IPV6_MULTICAST_LOOP },
    { IPPROTO_IPV6, IPV6_MULTICAST_ALL },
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

typedef struct {
    struct sockaddr_storage bytes;
    socklen_t length;
} Address;

static char* format_address(const Address* address) {
    char* text = copy_text("");
    for (socklen_t i = 0; i < address->length; i++) {
        text = format_text("%s%02x", text, ((const unsigned char*) &address->bytes)[i]);
    }
    return text;
}

static Address parse_address(const char** text) {
    Address address = { 0 };
    for (; address.length < sizeof(address.bytes) - 1 && isxdigit((*text)[0]) && isxdigit((*text)[1]); *text += 2) {
        sscanf(*text, "%2hhx", (unsigned char*) &address.bytes + address.length++);
    }
    return address;
}

/* For a person. */
static char* name_of(const Address* address) {
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    if (address->bytes.ss_family == AF_UNIX) {
        const char* path = ((const struct sockaddr_un*) &address->bytes)->sun_path;
        return *path != '\0' ? copy_text(path) : format_text("@%s", path + 1);
    }
    getnameinfo((const struct sockaddr*) &address->bytes, address->length, host, sizeof(host), port, sizeof(port),
                NI_NUMERICHOST | NI_NUMERICSERV);
    const char* plain = strncmp(host, "::ffff:", strlen("::ffff:")) == 0 ? host + strlen("::ffff:") : host;
    if (strcmp(plain, "::") == 0 || strcmp(plain, "0.0.0.0") == 0) {
        return format_text("port %s", port);
    }
    return format_text(strchr(plain, ':') != NULL ? "[%s]:%s" : "%s:%s", plain, port);
}

char* socket_recipe(int fd, Error* error) {
    Address own = { .length = sizeof(own.bytes) }, peer = own;
    int type = get_option(fd, SOL_SOCKET, SO_TYPE);
    int fresh =
        getsockname(fd, (struct sockaddr*) &own.bytes, &own.length) == 0 ? socket(own.bytes.ss_family, type, 0) : -1;
    if (fresh < 0) {
        fail_system(error, "cannot examine the socket %d", fd);
        return NULL;
    }

    char* recipe = format_text("socket %d %d %d %s", type, (fcntl(fd, F_GETFL) & O_NONBLOCK) != 0, get_backlog(fd),
                               format_address(&own));
    if (type == SOCK_DGRAM && getpeername(fd, (struct sockaddr*) &peer.bytes, &peer.length) == 0) {
        recipe = format_text("%s>%s", recipe, format_address(&peer));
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
    return type == SOCK_DGRAM && own.bytes.ss_family != AF_UNIX ? format_text("%s%s", recipe, multicast_recipe(fd))
                                                                : recipe;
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
    if (wide.sin6_family != AF_INET6
        || !(IN6_IS_ADDR_V4MAPPED(&wide.sin6_addr) || IN6_IS_ADDR_UNSPECIFIED(&wide.sin6_addr))) {
        return false;
    }
    struct sockaddr_in narrow = { .sin_family = AF_INET,
                                  .sin_port = wide.sin6_port,
                                  .sin_addr = { wide.sin6_addr.s6_addr32[3] } };
    memcpy(address, &narrow, *length = sizeof(narrow));
    return true;
}

/* Returns what follows the options. */
static const char* set_options(int fd, const char* options) {
    for (int level, name, value, used; sscanf(options, "%d:%d:%d%n", &level, &name, &value, &used) == 3;
         options += used) {
        setsockopt(fd, level, name, &value, sizeof(value));
    }
    return options;
}

static bool bind_to(int fd, const Address* address) {
    return bind(fd, (const struct sockaddr*) &address->bytes, address->length) == 0;
}

static bool roam(int fd, int type, Address* address) {
    char* old = name_of(address);
    crac_listen_set_port(&address->bytes, 0);
    if (!bind_to(fd, address)) {
        return false;
    }
    getsockname(fd, (struct sockaddr*) &address->bytes, &address->length);
    if (type == SOCK_STREAM) {
        fprintf(stderr, "Warning: %s, which the kernel had chosen, is in use, so this copy listens on %s\n", old,
                name_of(address));
    }
    return true;
}

/* Sets errno when it fails. */
static bool bind_as_planned(int fd, int type, Address* address, const Listeners* listeners, bool roams) {
    int port = crac_listen_port(&address->bytes);
    if (!crac_listen_move(listeners->plan.moves, listeners_asked_port(listeners, port), fd, &address->bytes)) {
        return false;
    }
    if (crac_listen_take_inherited(&listeners->plan, fd, &address->bytes) || bind_to(fd, address)) {
        return true;
    }
    bool is_unmoved = crac_listen_port(&address->bytes) == port;
    return roams && errno == EADDRINUSE && is_unmoved && roam(fd, type, address);
}

static bool take_address(int fd, int type, Address* address, const Listeners* listeners, bool roams, Error* error) {
    int port = crac_listen_port(&address->bytes);
    if (address->bytes.ss_family == AF_UNIX) {
        remove_stale_file((struct sockaddr_un*) &address->bytes, address->length, type);
    }
    if (port == 0 || bind_as_planned(fd, type, address, listeners, roams)) {
        return true;
    }
    fail_system(error, "cannot listen on %s", name_of(address));
    if (port > 0) {
        error_wrap(error, "%s; -XX:CRaCListen=%d=[ADDRESS:]PORT moves it", error_text(error),
                   listeners_asked_port(listeners, port));
    }
    return false;
}

int socket_recipe_open(const char* recipe, const Listeners* listeners, bool roams, bool may_listen, Error* error) {
    int type, nonblocking, backlog, used = 0;
    if (sscanf(recipe, "%d %d %d %n", &type, &nonblocking, &backlog, &used) != 3) {
        fail_as(error, ERROR_DAMAGED, "the image's description of it is damaged");
        return -1;
    }
    recipe += used;
    Address own = parse_address(&recipe);
    recipe += *recipe == '>';
    Address peer = parse_address(&recipe);

    int flags = nonblocking ? SOCK_NONBLOCK : 0;
    SCOPED_FD fd = socket(own.bytes.ss_family, type | flags, 0);
    bool is_ipv6_only = strstr(recipe, format_text(" %d:%d:1", IPPROTO_IPV6, IPV6_V6ONLY)) != NULL;
    /* A datagram socket would go on sending to IPv6 addresses. */
    if (fd < 0 && type == SOCK_STREAM && !is_ipv6_only && narrow_to_ipv4(&own.bytes, &own.length)) {
        fd = socket(AF_INET, type | flags, 0);
    }
    if (fd < 0) {
        fail_system(error, "cannot make a socket for %s", name_of(&own));
        return -1;
    }
    set_options(fd, recipe);
    /* The kernel had chosen such a socket's address for the route to its peer, and does so again. */
    bool needs_address = !(roams && peer.length > 0) && own.length > sizeof(sa_family_t);
    if (needs_address && !take_address(fd, type, &own, listeners, roams, error)) {
        return -1;
    }
    /* An inherited socket may have taken the place of the one with the options. */
    const char* groups = set_options(fd, recipe);
    if (!multicast_recipe_apply(fd, groups, error)) {
        return -1;
    }
    if (backlog >= 0 && may_listen && listen(fd, backlog) != 0) {
        fail_system(error, "cannot listen on %s", name_of(&own));
        return -1;
    }
    if (peer.length > 0 && connect(fd, (struct sockaddr*) &peer.bytes, peer.length) != 0) {
        fail_system(error, "cannot send datagrams to %s", name_of(&peer));
        return -1;
    }
    return take_descriptor(&fd);
}
