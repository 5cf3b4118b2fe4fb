/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "cracimage.h"
#include "probe.h"

static char* encode_target(const char* target) {
    char* encoded = format_text("%s", *target == '/' ? "" : "/");
    for (const unsigned char* c = (const unsigned char*) target; *c != '\0' && *c != '#'; c++) {
        encoded = format_text(*c <= ' ' || *c > '~' ? "%s%%%02X" : "%s%c", encoded, *c);
    }
    return encoded;
}

bool probe_parse(Probe* probe, const char* url) {
    const char* separator = strstr(url, "://");
    bool http = separator == NULL || strncasecmp(url, "http://", strlen("http://")) == 0;
    if (!http && strncasecmp(url, "tcp://", strlen("tcp://")) != 0) {
        return problem("%s is neither http:// nor tcp://; for another protocol, give tcp://HOST:PORT and a --warm command", url);
    }
    const char* start = separator != NULL ? separator + strlen("://") : url;
    int length = (int) strcspn(start, "/?#");
    char* host = format_text("%.*s", length, start);
    char* colon = strrchr(host, ':');
    const char* port = http ? "80" : "";
    if (colon != NULL && strchr(colon, ']') == NULL) {
        *colon = '\0';
        port = colon + 1;
    }
    if (*host == '[' && host[strlen(host) - 1] == ']') {
        host[strlen(host) - 1] = '\0';
        host++;
    }
    *probe = (Probe) { .url = url, .port = strlen(port) <= 5 && port[strspn(port, "0123456789")] == '\0' ? atoi(port) : 0 };
    if (probe->port < 1 || probe->port > UINT16_MAX || *host == '\0' || strchr(host, '@') != NULL) {
        return problem("%s needs a host and a port from 1 to 65535, and no user", url);
    }
    int error = getaddrinfo(host, port, &(struct addrinfo) { .ai_socktype = SOCK_STREAM }, &probe->addresses);
    probe->request = !http ? NULL : format_text("GET %s HTTP/1.1\r\nHost: %.*s\r\nUser-Agent: jcrac\r\nAccept: */*\r\n"
                                                "Connection: close\r\n\r\n", encode_target(start + length), length, start);
    return error == 0 || problem("cannot find the host of %s: %s", url, gai_strerror(error));
}

/* A client that keeps asking a closed port on its own host ends up connected to itself. */
static bool is_own_peer(int fd, const struct addrinfo* peer) {
    struct sockaddr_storage own;
    return getsockname(fd, (struct sockaddr*) &own, &(socklen_t) { sizeof(own) }) == 0
        && memcmp(&own, peer->ai_addr, peer->ai_addrlen) == 0;
}

static int open_connection(const Probe* probe, int patience_seconds) {
    struct timeval patience = { .tv_sec = patience_seconds };
    for (const struct addrinfo* address = probe->addresses; address != NULL; address = address->ai_next) {
        int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
        if (connect(fd, address->ai_addr, address->ai_addrlen) == 0 && !is_own_peer(fd, address)) {
            return fd;
        }
        system_problem("%s", probe->url);
        setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger) { .l_onoff = 1 }, sizeof(struct linger));
        close(fd);
    }
    return -1;
}

bool probe_connects(const Probe* probe) {
    int fd = open_connection(probe, 1);
    return fd >= 0 && close(fd) == 0;
}

static bool converse(const Probe* probe, int fd) {
    char line[sizeof("HTTP/1.1 200")] = "", rest[16 << 10];
    int status;
    if (send(fd, probe->request, strlen(probe->request), MSG_NOSIGNAL) < 0 || recv(fd, line, sizeof(line) - 1, MSG_WAITALL) < 0) {
        return system_problem("%s", probe->url);
    } else if (sscanf(line, "HTTP/1.%*1d %3d", &status) != 1) {
        return problem("%s gave no HTTP answer", probe->url);
    }
    /* A stream of events never ends. */
    time_t deadline = time(NULL) + 2;
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval) { .tv_sec = 1 }, sizeof(struct timeval));
    while (recv(fd, rest, sizeof(rest), 0) > 0 && time(NULL) < deadline) {
    }
    return status < 400 || status == 401 || status == 403 || problem("%s answered with status %d", probe->url, status);
}

bool probe_answers(const Probe* probe, int patience_seconds) {
    int fd = open_connection(probe, patience_seconds);
    bool answers = fd >= 0 && (probe->request == NULL || converse(probe, fd));
    close(fd);
    return answers;
}
