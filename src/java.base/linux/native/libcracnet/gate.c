/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "crac_listen.h"
#include "gate.h"
#include "gate_addresses.h"
#include "stand_in_listeners.h"
#include "util/cleanup.h"

#define MAX_LISTENERS 64
/* For the application to accept the connections that it has made to itself. */
#define DRAIN_PATIENCE_MS 100

typedef struct {
    int fd, real, backlog;
    ino_t stand_in_inode, real_inode;
    Address address, stand_in;
} Held;

typedef enum { UNARMED, ARMED, DECIDING, SHUT, OPEN } State;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Atomic State state;
static Held held[MAX_LISTENERS];
static atomic_size_t held_count;
/* The listeners of agents, which were there before the application. */
static ino_t earlier[MAX_LISTENERS];
static size_t earlier_count;
static bool keeps_closed, was_shut_for_dump;
static const char* leak;

static void unlock(pthread_mutex_t** mutex) {
    int saved = errno;
    pthread_mutex_unlock(*mutex);
    errno = saved;
}

#define LOCKED __attribute__((cleanup(unlock))) pthread_mutex_t* locked = (pthread_mutex_lock(&lock), &lock)

static void set_state(State next) {
    state = next;
    pthread_cond_broadcast(&changed);
}

static bool is_listener(int fd) {
    return crac_socket_option(fd, SO_ACCEPTCONN) > 0;
}

static void note_earlier(int fd, void* unused) {
    if (is_listener(fd) && earlier_count < MAX_LISTENERS) {
        earlier[earlier_count++] = stand_in_socket_inode(fd);
    }
}

void gate_arm(void) {
    LOCKED;
    for_each_numbered("/proc/self/fd", note_earlier, NULL);
    set_state(ARMED);
}

void gate_await_listener(void) {
    LOCKED;
    while (state == ARMED) {
        pthread_cond_wait(&changed, &lock);
    }
}

void gate_decide(bool holds) {
    LOCKED;
    set_state(holds ? SHUT : OPEN);
}

/* The application may have moved its descriptor. */
static void find_stand_in(int fd, void* context) {
    Held* entry = context;
    if (stand_in_socket_inode(fd) == entry->stand_in_inode) {
        entry->fd = fd;
    }
}

static bool is_open(Held* entry) {
    if (stand_in_socket_inode(entry->fd) != entry->stand_in_inode) {
        for_each_numbered("/proc/self/fd", find_stand_in, entry);
    }
    return stand_in_socket_inode(entry->fd) == entry->stand_in_inode;
}

static void forget(Held* entry) {
    close(entry->real);
    *entry = held[--held_count];
}

static void forget_closed(void) {
    for (size_t i = held_count; !keeps_closed && i-- > 0;) {
        if (!is_open(&held[i])) {
            forget(&held[i]);
        }
    }
}

static Held* find_by_descriptor(int fd) {
    ino_t inode = held_count > 0 ? stand_in_socket_inode(fd) : 0;
    for (size_t i = 0; i < held_count; i++) {
        if (held[i].stand_in_inode == inode) {
            return &held[i];
        }
    }
    return NULL;
}

static bool hold(int fd, int backlog) {
    Held entry = { .fd = fd, .backlog = backlog, .address = address_of(fd), .real_inode = stand_in_socket_inode(fd) };
    SCOPED_FD stand_in = address_open_stand_in(&entry.address);
    SCOPED_FD real = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (held_count == MAX_LISTENERS || stand_in < 0 || real < 0 || !crac_listen_replace(fd, stand_in)) {
        return false;
    }
    entry.stand_in = address_of(stand_in);
    entry.stand_in_inode = stand_in_socket_inode(stand_in);
    /* All who come meanwhile need room. */
    listen(real, INT_MAX);
    entry.real = take_descriptor(&real);
    held[held_count++] = entry;
    return true;
}

int gate_listen(int fd, int backlog) {
    if (listen(fd, backlog) != 0) {
        return -1;
    }
    if (state == UNARMED || state == OPEN) {
        return 0;
    }
    LOCKED;
    if (state == ARMED) {
        set_state(DECIDING);
    }
    while (state == DECIDING) {
        pthread_cond_wait(&changed, &lock);
    }
    forget_closed();
    if (state == SHUT && find_by_descriptor(fd) == NULL && !hold(fd, backlog)) {
        leak = "one of its listeners cannot be held";
    }
    return 0;
}

bool gate_bind(int fd, const struct sockaddr_storage* address) {
    if (state == UNARMED || (state == OPEN && held_count == 0) || crac_listen_port(address) <= 0) {
        return false;
    }
    LOCKED;
    if (crac_socket_option(fd, SO_TYPE) == SOCK_DGRAM) {
        leak = "it takes datagrams on a port of its own, and those cannot be kept waiting";
        return false;
    }
    forget_closed();
    for (size_t i = 0; i < held_count; i++) {
        Held* entry = &held[i];
        if (!is_open(entry) && crac_listen_is_same(&entry->address.storage, address)
            && stand_in_socket_inode(entry->real) == entry->real_inode && crac_listen_replace(fd, entry->real)) {
            forget(entry);
            return true;
        }
    }
    return false;
}

static Address lead_to_stand_in(const struct sockaddr* address, socklen_t length) {
    Address asked = { .length = MIN(length, sizeof(asked.storage)) };
    memcpy(&asked.storage, address, asked.length);
    LOCKED;
    forget_closed();
    for (size_t i = 0; i < held_count; i++) {
        /* A copy's threads run a moment before its gate ends, and find no stand-in open. */
        if (address_reaches(&asked, &held[i].address) && is_open(&held[i])) {
            return address_for_family(&held[i].stand_in, asked.storage.ss_family);
        }
    }
    return asked;
}

int gate_connect(int fd, const struct sockaddr* address, socklen_t length) {
    if (state != SHUT || address == NULL || crac_socket_option(fd, SO_TYPE) == SOCK_DGRAM) {
        return connect(fd, address, length);
    }
    Address target = lead_to_stand_in(address, length);
    return connect(fd, (struct sockaddr*) &target.storage, target.length);
}

static Address seen_address(int fd) {
    Address own = address_of(fd);
    LOCKED;
    const Held* listener = find_by_descriptor(fd);
    for (size_t i = 0; i < held_count; i++) {
        if (own.length != held[i].stand_in.length || memcmp(&own.storage, &held[i].stand_in.storage, own.length) != 0) {
            continue;
        }
        if (listener != NULL || own.storage.ss_family == AF_UNIX) {
            return held[i].address;
        }
        /* It is a connection that the stand-in has accepted. */
        crac_listen_set_port(&own.storage, crac_listen_port(&held[i].address.storage));
        break;
    }
    return own;
}

int gate_getsockname(int fd, struct sockaddr* address, socklen_t* length) {
    const socklen_t room = length != NULL ? *length : 0;
    if (getsockname(fd, address, length) != 0) {
        return -1;
    }
    if (state == SHUT) {
        Address seen = seen_address(fd);
        memcpy(address, &seen.storage, MIN(room, seen.length));
        *length = seen.length;
    }
    return 0;
}

int gate_setsockopt(int fd, int level, int name, const void* value, socklen_t length) {
    if (state == SHUT) {
        LOCKED;
        const Held* entry = find_by_descriptor(fd);
        if (entry != NULL) {
            setsockopt(fd, level, name, value, length);
            return setsockopt(entry->real, level, name, value, length);
        }
    }
    return setsockopt(fd, level, name, value, length);
}

size_t gate_ports(int* ports, size_t room) {
    LOCKED;
    size_t count = 0;
    for (size_t i = 0; i < held_count && count + 2 <= room; i++) {
        if (crac_listen_port(&held[i].address.storage) > 0) {
            ports[count++] = crac_listen_port(&held[i].address.storage);
            ports[count++] = crac_listen_port(&held[i].stand_in.storage);
        }
    }
    return count;
}

size_t gate_count(void) {
    LOCKED;
    forget_closed();
    return held_count;
}

static void check_is_held(int fd, void* unused) {
    if (!is_listener(fd) || find_by_descriptor(fd) != NULL) {
        return;
    }
    const ino_t inode = stand_in_socket_inode(fd);
    bool is_known = false;
    for (size_t i = 0; i < held_count; i++) {
        is_known |= held[i].real_inode == inode;
    }
    for (size_t i = 0; i < earlier_count; i++) {
        is_known |= earlier[i] == inode;
    }
    if (!is_known) {
        leak = "native code has opened a listener without the C library, so its clients cannot be kept waiting";
    }
}

const char* gate_find_leak(void) {
    LOCKED;
    for_each_numbered("/proc/self/fd", check_is_held, NULL);
    return leak;
}

void gate_keep_closed(void) {
    LOCKED;
    forget_closed();
    keeps_closed = true;
}

int gate_behind(int fd) {
    LOCKED;
    const Held* entry = find_by_descriptor(fd);
    if (entry == NULL) {
        return fd;
    }
    /* An image records the real one, with the flags that the application has set since. */
    fcntl(entry->real, F_SETFL, (fcntl(fd, F_GETFL) & ~O_ASYNC) | (fcntl(entry->real, F_GETFL) & O_ASYNC));
    return entry->real;
}

bool gate_owns(int fd) {
    LOCKED;
    for (size_t i = 0; i < held_count; i++) {
        if (held[i].real == fd) {
            return true;
        }
    }
    return false;
}

static void put_back(int fd, void* context) {
    const Held* entry = context;
    if (stand_in_socket_inode(fd) == entry->stand_in_inode) {
        crac_listen_replace(fd, entry->real);
    }
}

static bool has_own_clients(void) {
    for (size_t i = 0; i < held_count; i++) {
        if (is_open(&held[i]) && poll(&(struct pollfd){ .fd = held[i].fd, .events = POLLIN }, 1, 0) > 0) {
            return true;
        }
    }
    return false;
}

static void open_for_all(void) {
    for (int waited = 0; state == SHUT && waited < DRAIN_PATIENCE_MS && has_own_clients(); waited++) {
        /* The thread that accepts may need the lock. */
        pthread_mutex_unlock(&lock);
        usleep(1000);
        pthread_mutex_lock(&lock);
    }
    if (state != SHUT) {
        return;
    }
    for (size_t i = held_count; i-- > 0;) {
        if (is_open(&held[i])) {
            /* Those who wait already stay. */
            listen(held[i].real, held[i].backlog);
            for_each_numbered("/proc/self/fd", put_back, &held[i]);
            forget(&held[i]);
        }
    }
    set_state(OPEN);
    stand_in_restart_calls();
}

void gate_open_after_dump(void) {
    LOCKED;
    was_shut_for_dump = state == SHUT && leak == NULL;
    open_for_all();
}

void gate_open(void) {
    LOCKED;
    open_for_all();
}

bool gate_was_shut_for_dump(void) {
    LOCKED;
    return was_shut_for_dump;
}

bool gate_has_closed(void) {
    return held_count > 0;
}

void gate_end(bool is_copy) {
    LOCKED;
    for (size_t i = 0; is_copy && i < held_count; i++) {
        if (is_listener(held[i].fd)) {
            listen(held[i].fd, held[i].backlog);
        }
    }
    if (!is_copy) {
        open_for_all();
    }
    while (held_count > 0) {
        forget(&held[0]);
    }
    set_state(OPEN);
}
