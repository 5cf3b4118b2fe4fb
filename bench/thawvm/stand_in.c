/* SPDX-License-Identifier: GPL-2.0-only */

/*
 * Takes Firecracker's place before a page-fault handler. Its memory has two regions, the second at the lower address.
 * The arguments are the socket, the memory's size, the page size, and then steps, each as NAME or NAME=VALUE.
 * The steps "hugetlb" and "jailed" count only as the first.
 */

#include <err.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE    4096
#define HUGE    (2 << 20)
#define READERS 3
/* Firecracker's exit status after SIGHUP. */
#define HUNG_UP 156

static size_t size, page_size, split;
static char *first, *second;
static const char* expected;
static bool* removed;
static int connection, faults;

static char* at(size_t offset) {
    return offset < split ? first + offset : second + (offset - split);
}

static void make_memory(bool in_huge_pages) {
    struct uffdio_api api = { .api = UFFD_API, .features = UFFD_FEATURE_EVENT_REMOVE };
    faults = (int) syscall(SYS_userfaultfd, O_NONBLOCK | UFFD_USER_MODE_ONLY);
    char* room = mmap(NULL, size + 2 * page_size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (in_huge_pages ? MAP_HUGETLB : 0), -1, 0);
    split = size / page_size / 3 * page_size;
    second = room + -(size_t) room % page_size;
    first = second + (size - split) + page_size;
    struct uffdio_register range = { .range = { (size_t) second, size + page_size },
                                     .mode = UFFDIO_REGISTER_MODE_MISSING };
    if (room == MAP_FAILED || ioctl(faults, UFFDIO_API, &api) != 0 || ioctl(faults, UFFDIO_REGISTER, &range) != 0) {
        err(2, "userfaultfd");
    }
    removed = calloc(size / PAGE, sizeof(bool));
}

/* In two pieces, as a stream may deliver it. */
static void send_text(const char* text, int fd) {
    char control[CMSG_SPACE(sizeof(int))] = { 0 };
    struct msghdr message = { .msg_iov = &(struct iovec){ (char*) text, strlen(text) / 2 },
                              .msg_iovlen = 1,
                              .msg_control = control,
                              .msg_controllen = sizeof(control) };
    *CMSG_FIRSTHDR(&message) =
        (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS };
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &fd, sizeof(fd));
    sendmsg(connection, &message, MSG_NOSIGNAL);
    usleep(1000);
    send(connection, text + strlen(text) / 2, strlen(text) - strlen(text) / 2, MSG_NOSIGNAL);
}

static void shake_hands(int fd) {
    char text[512];
    /* Firecracker knows only these two sizes, whichever the host's pages have. */
    size_t named_size = page_size == HUGE ? HUGE : PAGE;
    snprintf(text, sizeof(text),
             "[{\"base_host_virt_addr\":%zu,\"size\":%zu,\"offset\":0,\"page_size\":%zu,\"new\":{}},"
             " {\"offset\":%zu,\"size\":%zu,\"base_host_virt_addr\":%zu,\"page_size_kib\":%zu}]",
             (size_t) first, split, named_size, split, size - split, (size_t) second, named_size);
    send_text(text, fd);
}

static void compare_page(size_t offset) {
    static const char zeros[PAGE];
    if (memcmp(at(offset), removed[offset / PAGE] ? zeros : expected + offset, PAGE) != 0) {
        errx(3, "the page at %zu differs", offset);
    }
}

static void remove_page(size_t offset) {
    if (madvise(at(offset), page_size, MADV_DONTNEED) != 0) {
        err(2, "madvise");
    }
    memset(removed + offset / PAGE, true, page_size / PAGE);
}

/* Every reader meets the others on each page of the lower half. One in the upper half stays with one reader, who
 * removes some. */
static void* read_all(void* argument) {
    size_t number = (size_t) argument >> 1, pages = size / page_size;
    bool inflates = (size_t) argument & 1;
    for (size_t i = 0; i < pages; i++) {
        size_t page = i * 7919 % pages, offset = page * page_size;
        bool is_shared = page < pages / 2;
        if (!is_shared && page % READERS != number) {
            continue;
        } else if (!is_shared && inflates && page % 5 < 2) {
            remove_page(offset);
        }
        for (size_t done = 0; done < page_size; done += PAGE) {
            compare_page(offset + done);
        }
    }
    return NULL;
}

static void compare(const char* path, bool inflates) {
    expected = mmap(NULL, size, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
    pthread_t readers[READERS];
    for (size_t i = 0; i < READERS; i++) {
        pthread_create(&readers[i], NULL, read_all, (void*) (i << 1 | inflates));
    }
    for (size_t i = 0; i < READERS; i++) {
        pthread_join(readers[i], NULL);
    }
}

static void touch(size_t offset) {
    (void) *(volatile char*) at(offset);
}

static void await_page(size_t offset) {
    for (unsigned char present = 0; mincore(at(offset), PAGE, &present) == 0 && !(present & 1);) {
        usleep(1000);
    }
}

/* The file has one offset a line. */
static void for_each_offset(const char* path, void (*visit)(size_t offset)) {
    FILE* list = fopen(path, "r");
    for (size_t offset; fscanf(list, "%zu", &offset) == 1;) {
        visit(offset);
    }
    fclose(list);
}

/* As the jailer does with --new-pid-ns. This process stays outside, to pass the status on as a shell does. */
static void become_first_process(void) {
    int status;
    if (unshare(CLONE_NEWUSER | CLONE_NEWPID) != 0) {
        err(2, "unshare");
    }
    pid_t child = fork();
    if (child == 0) {
        return;
    } else if (child < 0 || waitpid(child, &status, 0) != child) {
        err(2, "fork");
    }
    exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

static void hang_up(__attribute__((unused)) int number) {
    _exit(HUNG_UP);
}

static void take_step(const char* name, const char* value) {
    if (strcmp(name, "shake") == 0) {
        shake_hands(value == NULL ? faults : STDIN_FILENO);
    } else if (strcmp(name, "send") == 0) {
        send_text(value, faults);
    } else if (strcmp(name, "close") == 0) {
        close(connection);
    } else if (strcmp(name, "compare") == 0 || strcmp(name, "inflate") == 0) {
        compare(value, strcmp(name, "inflate") == 0);
    } else if (strcmp(name, "touch") == 0 || strcmp(name, "remove") == 0 || strcmp(name, "await") == 0) {
        for_each_offset(value, *name == 't' ? touch : *name == 'r' ? remove_page : await_page);
    } else if (strcmp(name, "handle-hangup") == 0) {
        signal(SIGHUP, hang_up);
    } else if (strcmp(name, "until") == 0) {
        printf("WAITING\n");
        fflush(stdout);
        while (access(value, F_OK) != 0) {
            usleep(1000);
        }
    } else if (strcmp(name, "hugetlb") != 0 && strcmp(name, "jailed") != 0) {
        errx(2, "no step %s", name);
    }
}

int main(int argc, char** argv) {
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    if (argc < 5) {
        errx(2, "too few arguments");
    }
    snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
    size = strtoull(argv[2], NULL, 10);
    page_size = strtoull(argv[3], NULL, 10);
    if (strcmp(argv[4], "jailed") == 0) {
        become_first_process();
    }
    make_memory(strcmp(argv[4], "hugetlb") == 0);
    connection = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(connection, (struct sockaddr*) &address, sizeof(address)) != 0) {
        err(2, "%s", argv[1]);
    }
    for (int i = 4; i < argc; i++) {
        const char* name = strsep(&argv[i], "=");
        take_step(name, argv[i]);
    }
    return 0;
}
