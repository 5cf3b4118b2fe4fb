/* SPDX-License-Identifier: GPL-2.0-only */

/* The native side of Natives.java. Each call lasts until the file "return" exists. */

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t* lock;

static void stay(bool locked, bool asleep) {
    if (locked) {
        pthread_mutex_lock(lock);
    }
    if (write(STDOUT_FILENO, "INSIDE\n", 7) < 0) {
        abort();
    }
    while (access("return", F_OK) != 0) {
        if (asleep) {
            usleep(50000);
        }
    }
    if (locked) {
        pthread_mutex_unlock(lock);
    }
}

__attribute__((constructor)) static void initialize(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    lock = malloc(sizeof(*lock));
    pthread_mutex_init(lock, &attributes);
    if (access("slow-initializer", F_OK) == 0) {
        stay(false, true);
    }
}

void Java_Natives_compute(void) {
    stay(true, false);
}

void Java_Natives_sleepWithLock(void) {
    stay(true, true);
}

void Java_Natives_sleepWithoutLock(void) {
    stay(false, true);
}

static void* run(void* unused) {
    pthread_setname_np(pthread_self(), "janitor");
    stay(true, true);
    return unused;
}

void Java_Natives_startThreadWithLock(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
}

void Java_Natives_useLock(void) {
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
}
