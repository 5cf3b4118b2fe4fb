/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "recipes/multicast_recipe.h"
#include "util/allocation.h"
#include "util/error.h"

/* Above the kernel's default limits for a socket. */
#define MAX_SOURCES 1024

static int level_of(const struct sockaddr_storage* address) {
    return address->ss_family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6;
}

static void* bytes_of(struct sockaddr_storage* address) {
    return address->ss_family == AF_INET ? (void*) &((struct sockaddr_in*) address)->sin_addr
                                         : (void*) &((struct sockaddr_in6*) address)->sin6_addr;
}

static char* to_text(struct sockaddr_storage* address) {
    char text[INET6_ADDRSTRLEN] = "";
    inet_ntop(address->ss_family, bytes_of(address), text, sizeof(text));
    return copy_text(text);
}

static struct sockaddr_storage from_text(const char* text) {
    struct sockaddr_storage address = { .ss_family = strchr(text, ':') != NULL ? AF_INET6 : AF_INET };
    inet_pton(address.ss_family, text, bytes_of(&address));
    return address;
}

/* The kernel lists groups by interface only. Asking for a socket's filter shows whether it is a member. */
static char* add_if_member(char* words, int fd, unsigned index, struct sockaddr_storage group) {
    static struct sockaddr_storage sources[MAX_SOURCES];
    uint32_t mode, count = MAX_SOURCES;
    char name[IF_NAMESIZE];
    socklen_t length = group.ss_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    if (if_indextoname(index, name) == NULL
        || getsourcefilter(fd, index, (struct sockaddr*) &group, length, &mode, &count, sources) != 0) {
        return words;
    }
    if (mode == MCAST_EXCLUDE) {
        words = format_text("%s join/%s/%s", words, name, to_text(&group));
    }
    for (uint32_t i = 0; i < MIN(count, MAX_SOURCES); i++) {
        words = format_text("%s %s/%s/%s/%s", words, mode == MCAST_EXCLUDE ? "block" : "join", name, to_text(&group),
                            to_text(&sources[i]));
    }
    return words;
}

static char* add_groups(char* words, int fd, int family) {
    FILE* table = fopen(family == AF_INET ? "/proc/self/net/igmp" : "/proc/self/net/igmp6", "re");
    unsigned index = 0;
    for (char line[256], digits[33]; table != NULL && fgets(line, sizeof(line), table) != NULL;) {
        struct sockaddr_storage group = { .ss_family = (sa_family_t) family };
        if (family == AF_INET6 && sscanf(line, "%u %*s %32s", &index, digits) == 2) {
            for (size_t i = 0; i < sizeof(struct in6_addr); i++) {
                sscanf(digits + 2 * i, "%2hhx", (unsigned char*) bytes_of(&group) + i);
            }
        } else if (*line != '\t' || sscanf(line, "%x", (unsigned*) bytes_of(&group)) != 1) {
            /* An interface, whose groups follow. */
            sscanf(line, "%u", &index);
            continue;
        }
        words = add_if_member(words, fd, index, group);
    }
    if (table != NULL) {
        fclose(table);
    }
    return words;
}

static char* add_interfaces(char* words, int fd) {
    unsigned index = 0;
    struct in_addr address = { 0 };
    struct ifaddrs* all = NULL;
    char name[IF_NAMESIZE];
    if (getsockopt(fd, IPPROTO_IPV6, IPV6_MULTICAST_IF, &index, &(socklen_t){ sizeof(index) }) == 0 && index != 0
        && if_indextoname(index, name) != NULL) {
        words = format_text("%s send6/%s", words, name);
    }
    if (getsockopt(fd, IPPROTO_IP, IP_MULTICAST_IF, &address, &(socklen_t){ sizeof(address) }) == 0
        && address.s_addr != 0) {
        getifaddrs(&all);
    }
    for (const struct ifaddrs* each = all; each != NULL; each = each->ifa_next) {
        if (each->ifa_addr != NULL && each->ifa_addr->sa_family == AF_INET
            && ((struct sockaddr_in*) each->ifa_addr)->sin_addr.s_addr == address.s_addr) {
            return format_text("%s send4/%s", words, each->ifa_name);
        }
    }
    return words;
}

char* multicast_recipe(int fd) {
    return add_interfaces(add_groups(add_groups(copy_text(""), fd, AF_INET), fd, AF_INET6), fd);
}

static bool send_on(int fd, const char* name) {
    struct ifreq interface = { .ifr_addr.sa_family = AF_INET };
    snprintf(interface.ifr_name, sizeof(interface.ifr_name), "%s", name);
    int probe = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool found = ioctl(probe, SIOCGIFADDR, &interface) == 0;
    close(probe);
    const struct in_addr* address = &((struct sockaddr_in*) &interface.ifr_addr)->sin_addr;
    return found && setsockopt(fd, IPPROTO_IP, IP_MULTICAST_IF, address, sizeof(*address)) == 0;
}

static bool choose_interface(int fd, const char* verb, const char* name, unsigned index) {
    if (strcmp(verb, "send4") == 0) {
        return send_on(fd, name);
    }
    return setsockopt(fd, IPPROTO_IPV6, IPV6_MULTICAST_IF, &index, sizeof(index)) == 0;
}

static bool join(int fd, const char* verb, unsigned index, const char* group, const char* source) {
    if (source == NULL) {
        struct group_req request = { index, from_text(group) };
        return setsockopt(fd, level_of(&request.gr_group), MCAST_JOIN_GROUP, &request, sizeof(request)) == 0;
    }
    struct group_source_req request = { index, from_text(group), from_text(source) };
    int option = strcmp(verb, "block") == 0 ? MCAST_BLOCK_SOURCE : MCAST_JOIN_SOURCE_GROUP;
    return setsockopt(fd, level_of(&request.gsr_group), option, &request, sizeof(request)) == 0;
}

static bool apply(int fd, char* word, Error* error) {
    const char* verb = strsep(&word, "/");
    const char* name = strsep(&word, "/");
    const char* group = strsep(&word, "/");
    unsigned index = name != NULL ? if_nametoindex(name) : 0;
    if (group == NULL && (index == 0 || !choose_interface(fd, verb, name, index))) {
        return fail_system(error, "cannot send multicasts on %s", name);
    }
    if (group != NULL && (index == 0 || !join(fd, verb, index, group, word))) {
        return fail_system(error, "cannot join the multicast group %s on %s", group, name);
    }
    return true;
}

bool multicast_recipe_apply(int fd, const char* words, Error* error) {
    for (char *rest = copy_text(words), *word; (word = strsep(&rest, " ")) != NULL;) {
        if (*word != '\0' && !apply(fd, word, error)) {
            return false;
        }
    }
    return true;
}
