/* SPDX-License-Identifier: GPL-2.0-only */

/* without ABILITY,... COMMAND...: runs the command where the kernel answers as one without those abilities does. */

#include <errno.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ANY                    -1
#define GET_RSEQ_CONFIGURATION 0x420f

static const struct {
    const char* ability;
    unsigned call;
    int argument;
    unsigned value, error;
} DENIALS[] = {
    { "mm-map", SYS_prctl, 0, PR_SET_MM, EPERM },
    { "tid-address", SYS_prctl, 0, PR_GET_TID_ADDRESS, EINVAL },
    { "high-addresses", SYS_mmap, 0, 0xFFF00000, ENOMEM },
    /* The C library asks for more. */
    { "bare-threads", SYS_clone, 0, CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM,
      EAGAIN },
    { "robust-list", SYS_set_robust_list, ANY, 0, ENOSYS },
    { "rseq-configuration", SYS_ptrace, 0, GET_RSEQ_CONFIGURATION, EIO },
    { "rseq", SYS_rseq, ANY, 0, ENOSYS },
    { "ptrace", SYS_ptrace, ANY, 0, ENOSYS },
    { "ptrace-allowed", SYS_ptrace, ANY, 0, EPERM },
    { "huge-pages", SYS_prctl, 0, PR_SET_THP_DISABLE, EINVAL },
    { "huge-pages", SYS_madvise, 2, MADV_HUGEPAGE, EINVAL },
    { "huge-pages", SYS_madvise, 2, MADV_NOHUGEPAGE, EINVAL },
    { "netlink", SYS_socket, 0, AF_NETLINK, EAFNOSUPPORT },
    { "ipv6", SYS_socket, 0, AF_INET6, EAFNOSUPPORT },
};

static struct sock_filter program[5 * sizeof(DENIALS) / sizeof(DENIALS[0]) + 1];
static unsigned short length;

static void add(unsigned short code, unsigned value, unsigned char skip_if_false) {
    program[length++] = (struct sock_filter) BPF_JUMP(code, value, 0, skip_if_false);
}

static void deny(const char* ability) {
    for (size_t i = 0; i < sizeof(DENIALS) / sizeof(DENIALS[0]); i++) {
        if (strcmp(DENIALS[i].ability, ability) == 0) {
            add(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0);
            add(BPF_JMP | BPF_JEQ | BPF_K, DENIALS[i].call, DENIALS[i].argument == ANY ? 1 : 3);
            if (DENIALS[i].argument != ANY) {
                add(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * (unsigned) DENIALS[i].argument,
                    0);
                add(BPF_JMP | BPF_JEQ | BPF_K, DENIALS[i].value, 1);
            }
            add(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | DENIALS[i].error, 0);
        }
    }
}

int main(int argc, char** argv) {
    for (char *rest = argv[1], *ability; argc > 2 && (ability = strsep(&rest, ",")) != NULL;) {
        unsigned short before = length;
        deny(ability);
        if (length == before) {
            fprintf(stderr, "without: there is no ability '%s'\n", ability);
            return 2;
        }
    }
    add(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);
    if (argc > 2 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
        && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ length, program }) == 0) {
        execvp(argv[2], argv + 2);
    }
    perror("without");
    return 2;
}
