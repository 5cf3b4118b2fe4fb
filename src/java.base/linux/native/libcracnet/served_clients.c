/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "served_clients.h"
#include "served_listeners.h"
#include "stand_in_listeners.h"
#include "util/cleanup.h"

/* By then the kernel has sent any acknowledgement that it has delayed. */
#define SETTLED_MS 250
/* A client that has only just connected is about to ask. */
#define FIRST_BYTE_PATIENCE_MS 5000
/* No reader is woken for fewer bytes, while a connection is being closed. */
#define MUTED_BYTES (64 << 10)

/* netinet/tcp.h has these names, and a tcp_info that is too old. */
enum { STATE_ESTABLISHED = 1, STATE_CLOSE_WAIT = 8 };

typedef struct {
    int fd;
    bool is_read; /* whether the application waits for its next bytes */
} Client;

typedef struct {
    Client* clients; /* /proc lists them in order */
    size_t count;
    bool is_incomplete;
} Survey;

static void note_client(int fd, void* context) {
    Survey* survey = context;
    if (served_is_client(fd)) {
        Client* more = realloc(survey->clients, (survey->count + 1) * sizeof(Client));
        survey->is_incomplete |= more == NULL;
        if (more != NULL) {
            survey->clients = more;
            more[survey->count++] = (Client){ fd, false };
        }
    }
}

static int by_descriptor(const void* first, const void* second) {
    return ((const Client*) first)->fd - ((const Client*) second)->fd;
}

static void note_reader(Survey* survey, int fd) {
    Client* client = bsearch(&(Client){ .fd = fd }, survey->clients, survey->count, sizeof(Client), by_descriptor);
    if (client != NULL) {
        client->is_read = true;
    }
}

static void note_epoll_set(int fd, void* survey) {
    char path[64], line[256] = "";
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    if (readlink(path, line, sizeof(line) - 1) < 0 || strcmp(line, "anon_inode:[eventpoll]") != 0) {
        return;
    }
    snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
    SCOPED(FILE)* info = fopen(path, "re");
    while (info != NULL && fgets(line, sizeof(line), info) != NULL) {
        int target;
        uint32_t events;
        if (sscanf(line, "tfd: %d events: %" SCNx32, &target, &events) == 2 && (events & EPOLLIN)) {
            note_reader(survey, target);
        }
    }
}

/* The thread may have gone on, and taken its array with it. */
static void note_poll_array(Survey* survey, uintptr_t address, size_t count) {
    int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    struct pollfd entry;
    for (size_t i = 0; i < count && pread(memory, &entry, sizeof(entry), (off_t) (address + i * sizeof(entry))) > 0;
         i++) {
        if (entry.events & POLLIN) {
            note_reader(survey, entry.fd);
        }
    }
    close(memory);
}

static void note_blocked_thread(int thread, void* survey) {
    char path[64];
    long call;
    uintptr_t first, second;
    snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", thread);
    SCOPED(FILE)* state = fopen(path, "re");
    if (state != NULL && fscanf(state, "%ld %" SCNxPTR " %" SCNxPTR, &call, &first, &second) == 3) {
        switch (call) {
            case SYS_read:
            case SYS_readv:
            case SYS_recvfrom:
            case SYS_recvmsg:
                note_reader(survey, (int) first);
                break;
#ifdef SYS_poll
            case SYS_poll:
#endif
            case SYS_ppoll:
                note_poll_array(survey, first, second);
                break;
        }
    }
}

static struct tcp_info info_of(int fd) {
    struct tcp_info info = { 0 };
    getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });
    return info;
}

static int queued_bytes(int fd, unsigned long queue) {
    int count = 0;
    ioctl(fd, queue, &count);
    return count;
}

/*
 * The kernel's clock is too coarse to order a request and a prompt answer. But such an answer puts
 * the socket into the mode of delayed acknowledgements, and a request that stays unanswered takes it out.
 */
static bool has_spoken_last(int fd, const struct tcp_info* info) {
    int quick = 1;
    getsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &quick, &(socklen_t){ sizeof(quick) });
    return info->tcpi_last_data_sent < info->tcpi_last_data_recv
           || (info->tcpi_last_data_sent == info->tcpi_last_data_recv && info->tcpi_last_data_sent >= SETTLED_MS
               && !quick);
}

static int quiet_millis(const struct tcp_info* info) {
    return (int) MIN(MIN(info->tcpi_last_data_recv, info->tcpi_last_data_sent), INT_MAX);
}

/* A guess, by which jcrac serve may start more copies. It closes no connection. */
static bool is_in_progress(const Client* client, const struct tcp_info* info, int patience_millis) {
    bool is_recent = quiet_millis(info) < patience_millis;
    if (info->tcpi_state != STATE_ESTABLISHED) {
        return info->tcpi_state == STATE_CLOSE_WAIT && is_recent;
    }
    if (!client->is_read) {
        return true;
    }
    if (info->tcpi_bytes_received == 0) {
        return quiet_millis(info) < FIRST_BYTE_PATIENCE_MS;
    }
    /* Some servers read all the time, also while they work on a request. */
    return is_recent
           && (queued_bytes(client->fd, SIOCINQ) > 0 || queued_bytes(client->fd, SIOCOUTQ) > 0
               || !has_spoken_last(client->fd, info));
}

/* Either the application sees the client's next request, and the connection stays, or it never does. */
static bool close_unless_asked(int number, const struct tcp_info* judged) {
    /* The application may close the number, and get it again. */
    int fd = fcntl(number, F_DUPFD_CLOEXEC, 0), usual = 1;
    bool is_idle = served_is_client(fd);
    if (is_idle) {
        getsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &usual, &(socklen_t){ sizeof(usual) });
        setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &(int){ MUTED_BYTES }, sizeof(int));
        is_idle = info_of(fd).tcpi_bytes_received == judged->tcpi_bytes_received;
        if (is_idle && shutdown(fd, SHUT_RDWR) == 0 && queued_bytes(fd, SIOCINQ) > 0) {
            /* This drops what has just come. */
            connect(fd, &(struct sockaddr){ .sa_family = AF_UNSPEC }, sizeof(struct sockaddr));
        }
        setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &usual, sizeof(usual));
    }
    close(fd);
    return is_idle;
}

/* Whether the application has visibly work to do for the client. */
static bool is_at_work(const Client* client) {
    return !client->is_read || queued_bytes(client->fd, SIOCOUTQ) > 0;
}

/* It closes nothing if the idle time is negative. */
static Clients examine(int patience_millis, int idle_millis) {
    Survey survey = { 0 };
    for_each_numbered("/proc/self/fd", note_client, &survey);
    if (survey.count > 0) {
        for_each_numbered("/proc/self/fd", note_epoll_set, &survey);
        for_each_numbered("/proc/self/task", note_blocked_thread, &survey);
    }
    Clients all = { .open = survey.is_incomplete, .quiet_millis = INT_MAX };
    for (const Client* client = survey.clients; client < survey.clients + survey.count; client++) {
        struct tcp_info info = info_of(client->fd);
        bool is_open = info.tcpi_state == STATE_ESTABLISHED;
        bool is_silent = idle_millis >= 0 && quiet_millis(&info) >= idle_millis && !is_at_work(client);
        if (is_open && is_silent && close_unless_asked(client->fd, &info)) {
            continue;
        }
        bool may_have_request = is_in_progress(client, &info, patience_millis);
        all.requests += may_have_request;
        all.open += is_open || may_have_request;
        all.at_work += (is_open || may_have_request) && is_at_work(client);
        if (is_open) {
            all.quiet_millis = MIN(all.quiet_millis, quiet_millis(&info));
        }
    }
    free(survey.clients);
    return all;
}

Clients served_look_at_clients(int patience_millis) {
    return examine(patience_millis, -1);
}

Clients served_close_idle_clients(int patience_millis, int idle_millis) {
    return examine(patience_millis, idle_millis);
}
