/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "crac_listen.h"
#include "crac_protocol.h"
#include "util/cleanup.h"

#define MAX_WATCHERS 8

static int parse_port(const char* text) {
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= 5 && text[digits] == '\0' && atoi(text) <= UINT16_MAX ? atoi(text) : -1;
}

static bool parse_address(char* text, struct in6_addr* address) {
    size_t length = strlen(text);
    if (length > 2 && text[0] == '[' && text[length - 1] == ']') {
        text[length - 1] = '\0';
        return inet_pton(AF_INET6, text + 1, address) == 1;
    }
    if (strcmp(text, "*") == 0 || strcmp(text, "0.0.0.0") == 0) {
        *address = in6addr_any;
        return true;
    }
    *address = (struct in6_addr){ .s6_addr = { [10] = 0xff, [11] = 0xff } };
    return inet_pton(AF_INET, strcmp(text, "localhost") == 0 ? "127.0.0.1" : text, &address->s6_addr32[3]) == 1;
}

static bool parse_target(char* text, CracMove* move) {
    move->shared = strcmp(text, "shared") == 0;
    move->port = parse_port(text);
    if (move->shared || move->port >= 0) {
        return true;
    }
    char* colon = strrchr(text, ':');
    if (colon != NULL && strchr(colon, ']') == NULL) {
        *colon = '\0';
        move->port = parse_port(colon + 1);
        if (move->port < 0) {
            return false;
        }
    }
    move->has_address = parse_address(text, &move->address);
    return move->has_address;
}

bool crac_listen_next(const char** rest, CracMove* move) {
    if (*rest == NULL) {
        return false;
    }
    *rest += strspn(*rest, ",\n ");
    if (**rest == '\0') {
        return false;
    }
    *move = (CracMove){ .from = -1, .port = -1, .text = *rest, .length = (int) strcspn(*rest, ",\n ") };
    *rest += move->length;
    char text[80];
    char* equals =
        snprintf(text, sizeof(text), "%.*s", move->length, move->text) < (int) sizeof(text) ? strchr(text, '=') : NULL;
    if (equals != NULL && parse_target(equals + 1, move)) {
        *equals = '\0';
        move->from = parse_port(text) > 0 ? parse_port(text) : -1;
    }
    return true;
}

const char* crac_listen_find_malformed(const char* moves, int* length) {
    for (CracMove move; crac_listen_next(&moves, &move);) {
        if (move.from < 0) {
            *length = move.length;
            return move.text;
        }
    }
    return NULL;
}

/* Both families have the port in the same place. */
int crac_listen_port(const struct sockaddr_storage* address) {
    return address->ss_family == AF_INET || address->ss_family == AF_INET6
               ? ntohs(((const struct sockaddr_in*) address)->sin_port)
               : -1;
}

void crac_listen_set_port(struct sockaddr_storage* address, int port) {
    ((struct sockaddr_in*) address)->sin_port = htons((uint16_t) port);
}

static bool set_address(struct sockaddr_storage* address, const struct in6_addr* host) {
    if (address->ss_family == AF_INET6) {
        ((struct sockaddr_in6*) address)->sin6_addr = *host;
    } else if (IN6_IS_ADDR_V4MAPPED(host) || IN6_IS_ADDR_UNSPECIFIED(host)) {
        ((struct sockaddr_in*) address)->sin_addr.s_addr = host->s6_addr32[3];
    } else {
        errno = EAFNOSUPPORT;
        return false;
    }
    return true;
}

bool crac_listen_move(const char* moves, int from, int fd, struct sockaddr_storage* address) {
    for (CracMove move; from > 0 && crac_listen_next(&moves, &move);) {
        if (move.from != from) {
            continue;
        }
        if (move.port >= 0) {
            crac_listen_set_port(address, move.port);
        }
        if ((move.has_address && !set_address(address, &move.address))
            || (move.shared && setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &(int){ 1 }, sizeof(int)) != 0)) {
            return false;
        }
    }
    return true;
}

struct sockaddr_storage crac_listen_plan_address(const char* moves, const char* host, int port, int asked) {
    struct sockaddr_storage address = { .ss_family = AF_INET6 };
    struct in6_addr* own = &((struct sockaddr_in6*) &address)->sin6_addr;
    char text[INET6_ADDRSTRLEN + 2];
    snprintf(text, sizeof(text), strchr(host, ':') != NULL ? "[%.*s]" : "%.*s", (int) strcspn(host, "%"), host);
    parse_address(text, own);
    crac_listen_set_port(&address, port);
    for (CracMove move; crac_listen_next(&moves, &move);) {
        if (move.from == asked && move.port >= 0) {
            crac_listen_set_port(&address, move.port);
        }
        if (move.from == asked && move.has_address) {
            *own = move.address;
        }
    }
    return address;
}

int crac_listen_count_inherited(void) {
    const char *pid = getenv("LISTEN_PID"), *count = getenv("LISTEN_FDS");
    return pid != NULL && count != NULL && atoi(pid) == getpid() && atoi(count) > 0 ? atoi(count) : 0;
}

int crac_socket_option(int fd, int name) {
    int value = -1;
    getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) });
    return value;
}

/* An IPv4 address is mapped, and both wildcards are one: Java listens with IPv6 where it is asked for IPv4. */
static struct in6_addr host_of(const struct sockaddr_storage* address) {
    struct in6_addr host = { .s6_addr = { [10] = 0xff, [11] = 0xff } };
    if (address->ss_family == AF_INET6) {
        host = ((const struct sockaddr_in6*) address)->sin6_addr;
    } else {
        host.s6_addr32[3] = ((const struct sockaddr_in*) address)->sin_addr.s_addr;
    }
    return IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr32[3] == htonl(INADDR_ANY) ? in6addr_any : host;
}

bool crac_listen_is_same(const struct sockaddr_storage* first, const struct sockaddr_storage* second) {
    struct in6_addr a = host_of(first), b = host_of(second);
    return crac_listen_port(first) == crac_listen_port(second) && IN6_ARE_ADDR_EQUAL(&a, &b);
}

struct sockaddr_storage crac_listen_bound_address(int fd) {
    struct sockaddr_storage address = { 0 };
    getsockname(fd, (struct sockaddr*) &address, &(socklen_t){ sizeof(address) });
    return address;
}

static int find_inherited(const CracListen* plan, int type, const struct sockaddr_storage* address) {
    int found = -1;
    for (int i = 0; i < plan->inherited_count; i++) {
        struct sockaddr_storage bound = crac_listen_bound_address(plan->inherited[i]);
        if (crac_socket_option(plan->inherited[i], SO_TYPE) == type && crac_listen_is_same(&bound, address)
            && (found < 0 || bound.ss_family == address->ss_family)) {
            found = plan->inherited[i];
        }
    }
    return found;
}

typedef struct {
    int epoll;
    struct epoll_event event;
} Watcher;

/* An event loop may watch a socket before it binds it, and the kernel forgets that when the socket is replaced. */
static int find_watchers(int fd, Watcher* watchers) {
    int count = 0;
    SCOPED(DIR)* all = opendir("/proc/self/fd");
    for (struct dirent* entry; all != NULL && (entry = readdir(all)) != NULL;) {
        char text[256] = "";
        if (readlinkat(dirfd(all), entry->d_name, text, sizeof(text) - 1) < 0
            || strcmp(text, "anon_inode:[eventpoll]") != 0) {
            continue;
        }
        snprintf(text, sizeof(text), "/proc/self/fdinfo/%d", atoi(entry->d_name));
        SCOPED(FILE)* info = fopen(text, "re");
        while (info != NULL && count < MAX_WATCHERS && fgets(text, sizeof(text), info) != NULL) {
            int target;
            uint32_t events;
            uint64_t data;
            if (sscanf(text, "tfd: %d events: %" SCNx32 " data: %" SCNx64, &target, &events, &data) == 3
                && target == fd) {
                watchers[count++] = (Watcher){ atoi(entry->d_name), { events, { .u64 = data } } };
            }
        }
    }
    return count;
}

bool crac_listen_replace(int fd, int other) {
    Watcher watchers[MAX_WATCHERS];
    int count = find_watchers(fd, watchers);
    for (int i = 0; i < count; i++) {
        epoll_ctl(watchers[i].epoll, EPOLL_CTL_DEL, fd, NULL);
    }
    /* O_ASYNC is how the process that has passed a socket hears of its connections. */
    bool replaced = fcntl(other, F_SETFL, (fcntl(fd, F_GETFL) & ~O_ASYNC) | (fcntl(other, F_GETFL) & O_ASYNC)) == 0
                    && dup3(other, fd, fcntl(fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0) >= 0;
    for (int i = 0; i < count; i++) {
        epoll_ctl(watchers[i].epoll, EPOLL_CTL_ADD, fd, &watchers[i].event);
    }
    return replaced;
}

bool crac_listen_take_inherited(const CracListen* plan, int fd, const struct sockaddr_storage* address) {
    int inherited = crac_listen_port(address) > 0 ? find_inherited(plan, crac_socket_option(fd, SO_TYPE), address) : -1;
    return inherited >= 0 && crac_listen_replace(fd, inherited);
}
