/* SPDX-License-Identifier: GPL-2.0-only */

/*
 * Does only the kernel's share of a restore: floor FILE MAPPINGS THREADS PAGES.
 * It makes that many mappings of the file and threads, and has two threads write to that many pages. Then it prints and
 * exits.
 */

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static char* memory;
static size_t half;

static void* populate_first_half(void* unused) {
    madvise(memory, half, MADV_POPULATE_WRITE);
    return unused;
}

static void* rest(void* unused) {
    pause();
    return unused;
}

int main(int argc, char** argv) {
    int fd = argc == 5 ? open(argv[1], O_RDONLY) : -1;
    if (fd < 0) {
        fputs("Usage: floor FILE MAPPINGS THREADS PAGES\n", stderr);
        return 2;
    }
    const size_t page = (size_t) getpagesize();
    half = (size_t) atol(argv[4]) / 2 * page;
    memory = mmap(NULL, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    pthread_t loader, thread;
    pthread_create(&loader, NULL, populate_first_half, NULL);
    for (int i = atoi(argv[2]); i > 0; i--) {
        mmap(NULL, page, PROT_READ, MAP_PRIVATE, fd, 0);
    }
    for (int i = atoi(argv[3]); i > 0; i--) {
        pthread_create(&thread, NULL, rest, NULL);
    }
    if (madvise(memory + half, half, MADV_POPULATE_WRITE) != 0) {
        perror("floor");
        return 1;
    }
    pthread_join(loader, NULL);
    puts("RESTORED");
    return 0;
}
