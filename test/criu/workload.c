/* SPDX-License-Identifier: GPL-2.0-only */

/*
 * The process that the tests dump. It reads a command a line, "NAME NUMBER... [PATH]",
 * and answers each with a number. A failed call answers with its name and ends the process.
 */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define PAGE        4096L
#define HUGE_PAGE   (2L << 20)
#define MAX_THREADS 8
#define CHUNK       (64L << 10)
#define CHUNKS      128

#define CHECK(condition) ((condition) ? (void) 0 : die(#condition))

static long arg[4];
static const char* path;

static void die(const char* what) {
    dprintf(STDOUT_FILENO, "failed: %s: %s\n", what, strerror(errno));
    _exit(1);
}

/* Memory */

/* Seed 0 stands for zeros. Any other differs in every word, so that a misplaced page shows. */
static long pattern(long seed, long index) {
    return seed ? seed << 32 | index : 0;
}

static long fill(void) {
    for (long *word = (long*) arg[0], i = 0; i < arg[1] * PAGE / 8; i++)
        word[i] = pattern(arg[2], i);
    return 0;
}

static long holds(void) {
    for (long *word = (long*) arg[0], i = 0; i < arg[1] * PAGE / 8; i++)
        if (word[i] != pattern(arg[2], i))
            return 0;
    return 1;
}

static long poke(void) {
    return *(char*) arg[0] = arg[1];
}

static long peek(void) {
    return *(char*) arg[0];
}

/* Inaccessible neighbours keep the kernel from merging the mapping with another. */
static long map(int flags, int fd) {
    long size = arg[0] * PAGE;
    char* room = mmap(NULL, size + 2 * HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void* start = (void*) (((long) room + HUGE_PAGE) & -HUGE_PAGE);

    CHECK(room != MAP_FAILED);
    CHECK(mmap(start, size, PROT_READ | PROT_WRITE, flags | MAP_FIXED, fd, 0) == start);
    /* Where huge pages are the default, they would blur every count of pages. */
    madvise(start, size, MADV_NOHUGEPAGE);
    return (long) start;
}

static long map_private(void) {
    return map(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static long map_shared(void) {
    return map(MAP_SHARED | MAP_ANONYMOUS, -1);
}

/* Returns -1 on a kernel without MAP_DROPPABLE. */
static long map_droppable(void) {
    return (long) mmap(NULL, arg[0] * PAGE, PROT_READ | PROT_WRITE, 0x08 | MAP_ANONYMOUS, -1, 0);
}

static int memfd;

static long map_memfd(void) {
    memfd = memfd_create("workload", 0);
    CHECK(ftruncate(memfd, arg[0] * PAGE) == 0);
    return map(MAP_SHARED, memfd);
}

/* One page that begins with arg[0], and can never change. */
static long map_sealed_memfd(void) {
    char name[32], byte = arg[0];

    memfd = memfd_create("workload", MFD_ALLOW_SEALING);
    CHECK(write(memfd, &byte, 1) == 1 && ftruncate(memfd, PAGE) == 0 && fcntl(memfd, F_ADD_SEALS, F_SEAL_WRITE) == 0);
    snprintf(name, sizeof(name), "/proc/self/fd/%d", memfd);
    return (long) mmap(NULL, PAGE, PROT_READ, MAP_SHARED, open(name, O_RDONLY), 0);
}

static long memfd_seals(void) {
    return fcntl(memfd, F_GET_SEALS);
}

static long peek_memfd(void) {
    char byte;

    CHECK(pread(memfd, &byte, 1, arg[0]) == 1);
    return byte;
}

static long map_file(void) {
    int fd = open(path, O_RDONLY);
    long start = map(MAP_PRIVATE, fd);

    close(fd);
    return start;
}

static long protect(void) {
    CHECK(mprotect((void*) arg[0], arg[1] * PAGE, arg[2]) == 0);
    return 0;
}

/* Returns -1 on a kernel without MADV_GUARD_INSTALL. */
static long guard(void) {
    return madvise((void*) arg[0], arg[1] * PAGE, 102);
}

static long is_readable(void) {
    int fd = memfd_create("sink", 0);
    long written = write(fd, (void*) arg[0], 1);

    close(fd);
    return written == 1;
}

static long advise(void) {
    CHECK(madvise((void*) arg[0], arg[1] * PAGE, arg[2]) == 0);
    return 0;
}

static long resident(void) {
    unsigned char present[arg[1]];
    long count = 0;

    CHECK(mincore((void*) arg[0], arg[1] * PAGE, present) == 0);
    for (long i = 0; i < arg[1]; i++)
        count += present[i] & 1;
    return count;
}

static long reallocate(void) {
    void* chunk = realloc((void*) arg[0], arg[1] * PAGE);

    CHECK(chunk);
    return (long) chunk;
}

/* Threads: each runs the jobs that the main thread hands it. */

static struct worker {
    pthread_t thread;
    sem_t start;
    long (*job)(void);
    long result;
} workers[MAX_THREADS];
static int worker_count;
static sem_t done;
static volatile long signalled_tid;

static void await(sem_t* event) {
    while (sem_wait(event))
        CHECK(errno == EINTR);
}

static void* work(void* self) {
    struct worker* worker = self;

    for (await(&worker->start); worker->job; await(&worker->start)) {
        worker->result = worker->job();
        sem_post(&done);
    }
    return NULL;
}

static long on_worker(long (*job)(void)) {
    workers[arg[0]].job = job;
    sem_post(&workers[arg[0]].start);
    await(&done);
    return workers[arg[0]].result;
}

/* With an address and a number of pages, the thread runs on that stack. */
static long start_thread(void) {
    struct worker* worker = &workers[worker_count];
    pthread_attr_t attributes;

    CHECK(worker_count < MAX_THREADS);
    pthread_attr_init(&attributes);
    if (arg[0])
        CHECK(pthread_attr_setstack(&attributes, (void*) arg[0], arg[1] * PAGE) == 0);
    sem_init(&worker->start, 0, 0);
    CHECK(pthread_create(&worker->thread, &attributes, work, worker) == 0);
    return worker_count++;
}

static long join_thread(void) {
    workers[arg[0]].job = NULL;
    sem_post(&workers[arg[0]].start);
    return pthread_join(workers[arg[0]].thread, NULL);
}

static long own_tid(void) {
    return gettid();
}

static long thread_id(void) {
    return on_worker(own_tid);
}

static void note_signal(int number) {
    (void) number;
    signalled_tid = gettid();
    sem_post(&done);
}

/* Like fire_timer(), answers with the id of the thread that got the signal. */
static long signal_thread(void) {
    CHECK((errno = pthread_kill(workers[arg[0]].thread, SIGUSR1)) == 0);
    await(&done);
    return signalled_tid;
}

static timer_t timer;

/* Its id is not the first that the kernel gives. */
static long create_timer(void) {
    struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };

    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && timer_delete(timer) == 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_sec = arg[0] }, NULL) == 0);
    alarm(arg[0]);
    return 0;
}

/* The seconds that both timers have left, at least. */
static long timers_left(void) {
    struct itimerspec left;
    long of_alarm = alarm(0);

    CHECK(timer_gettime(timer, &left) == 0);
    return left.it_value.tv_sec < of_alarm ? left.it_value.tv_sec : of_alarm;
}

/* The kernel keeps its interval. */
static long stop_profiling(void) {
    return setitimer(ITIMER_PROF, &(struct itimerval){ .it_interval.tv_sec = 1000 }, NULL);
}

static long is_profiling(void) {
    struct itimerval left;

    CHECK(getitimer(ITIMER_PROF, &left) == 0);
    return timerisset(&left.it_value);
}

/* One signal for this thread and one for the process, which stay pending. */
static long queue_signals(void) {
    sigset_t both;

    sigemptyset(&both);
    sigaddset(&both, SIGUSR2);
    sigaddset(&both, SIGRTMIN);
    CHECK(sigprocmask(SIG_BLOCK, &both, NULL) == 0 && raise(SIGUSR2) == 0);
    CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){ .sival_int = arg[0] }) == 0);
    return signalfd(-1, &both, SFD_NONBLOCK);
}

/* The number of the next signal, plus its value. */
static long read_signal(void) {
    struct signalfd_siginfo info;

    CHECK(read(arg[0], &info, sizeof(info)) == sizeof(info));
    return info.ssi_signo + info.ssi_int;
}

/* A thread that keeps numbers in the widest registers, and never enters the kernel. */

typedef long Wide __attribute__((vector_size(64)));

static volatile long laps, is_torn;

__attribute__((target_clones("avx512f", "avx2", "default"))) static void* count_in_registers(void* unused) {
    for (Wide all = { 0, 1, 2, 3, 4, 5, 6, 7 };; laps++) {
        for (int i = 0; i < 1 << 20; i++)
            all = (all ^ laps ^ laps) + 1;
        is_torn |= all[7] != all[0] + 7 || all[3] != all[0] + 3;
    }
    return unused;
}

static long start_counting(void) {
    pthread_t thread;

    return pthread_create(&thread, NULL, count_in_registers, NULL);
}

static long counts_right(void) {
    for (long first = laps; laps < first + 2;)
        sched_yield();
    return !is_torn;
}

/* A thread's malloc arena */

static char* chunks[CHUNKS];

static long dirty_chunks(void) {
    for (int i = 0; i < CHUNKS; i++) {
        CHECK(chunks[i] = malloc(CHUNK));
        memset(chunks[i], 0xa5, CHUNK);
    }
    return (long) chunks[0];
}

/* Frees a run in the middle and the top, which malloc gives back in different ways. */
static long recycle_chunks(void) {
    long nonzero = 0;

    for (int i = 0; i < CHUNKS; i++)
        if (i != CHUNKS / 2)
            free(chunks[i]);
    malloc_trim(0);

    for (int i = 0; i < CHUNKS; i++) {
        /* The compiler knows what calloc() promises. */
        char* volatile chunk = calloc(1, CHUNK);

        CHECK(chunk);
        for (long j = 0; j < CHUNK; j++)
            nonzero += chunk[j] != 0;
    }
    return nonzero;
}

static long dirty_arena(void) {
    return on_worker(dirty_chunks);
}

static long nonzero_after_trim(void) {
    return on_worker(recycle_chunks);
}

/* Descriptors */

static int listener, epoll;

/* Listens on the loopback address of IP version arg[0], and answers with the port. */
static long listen_tcp(void) {
    struct sockaddr_in v4 = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    struct sockaddr_in6 v6 = { .sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
    struct sockaddr* address = arg[0] == 6 ? (struct sockaddr*) &v6 : (struct sockaddr*) &v4;
    socklen_t size = arg[0] == 6 ? sizeof(v6) : sizeof(v4);

    listener = socket(address->sa_family, SOCK_STREAM, 0);
    CHECK(bind(listener, address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, address, &size) == 0);
    return ntohs(arg[0] == 6 ? v6.sin6_port : v4.sin_port);
}

static long accept_tcp(void) {
    return accept(listener, NULL, NULL);
}

static long read_byte(void) {
    char byte;

    CHECK(read(arg[0], &byte, 1) == 1);
    return byte;
}

static long watch(void) {
    struct epoll_event event = { .events = EPOLLIN, .data.fd = arg[0] };

    epoll = epoll_create1(0);
    CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, arg[0], &event) == 0);
    return 0;
}

static long await_readable(void) {
    struct epoll_event event;

    CHECK(epoll_wait(epoll, &event, 1, -1) == 1);
    return event.data.fd;
}

/* Answers with the reading end. The other is the next descriptor. */
static long make_pipe(void) {
    int ends[2];
    char byte = arg[0];

    CHECK(pipe(ends) == 0 && write(ends[1], &byte, 1) == 1);
    return ends[0];
}

static long make_eventfd(void) {
    int fd = eventfd(0, EFD_NONBLOCK | arg[1]);

    return eventfd_write(fd, arg[0]) == 0 ? fd : -errno;
}

/* One that has expired, and repeats every arg[0] milliseconds. */
static long make_timerfd(void) {
    int fd = timerfd_create(CLOCK_MONOTONIC, 0);
    struct itimerspec setting = { .it_interval.tv_nsec = arg[0] * 1000000, .it_value.tv_nsec = 1 };

    CHECK(timerfd_settime(fd, 0, &setting, NULL) == 0);
    CHECK(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1) == 1);
    return fd;
}

/* It is due in arg[0] seconds by the wall clock, or never for 0, and repeats every arg[1] milliseconds. */
static long make_dated_timerfd(void) {
    int fd = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK);
    struct itimerspec setting = { .it_interval.tv_nsec = arg[1] * 1000000,
                                  .it_value.tv_sec = arg[0] ? time(NULL) + arg[0] : 0 };

    CHECK(timerfd_settime(fd, TFD_TIMER_ABSTIME, &setting, NULL) == 0);
    return fd;
}

static long read_count(void) {
    long count;

    return read(arg[0], &count, sizeof(count)) == sizeof(count) ? count : -errno;
}

static long write_byte(void) {
    char byte = arg[1];

    return write(arg[0], &byte, 1);
}

static long open_file(void) {
    return open(path, O_RDWR);
}

static long duplicate(void) {
    return dup(arg[0]);
}

static long close_from(void) {
    closefrom(arg[0]);
    return 0;
}

/* Processes */

static int to_child = -1, from_child = -1;

static void read_line(int fd, char* line, size_t size) {
    size_t length = 0;

    for (; length < size - 1; length++) {
        if (read(fd, &line[length], 1) != 1)
            _exit(0);
        if (line[length] == '\n')
            break;
    }
    line[length] = '\0';
}

/* The child obeys the lines that start with "child". Its first answer passes for the parent's. */
static long start_child(void) {
    int down[2], up[2];
    char line[32];

    CHECK(pipe(down) == 0 && pipe(up) == 0);
    if (fork() == 0) {
        dup2(down[0], STDIN_FILENO);
        dup2(up[1], STDOUT_FILENO);
        closefrom(STDERR_FILENO + 1);
        return getpid();
    }
    close(down[0]);
    close(up[1]);
    to_child = down[1];
    from_child = up[0];
    read_line(from_child, line, sizeof(line));
    return atol(line);
}

static long quit(void) {
    _exit(arg[0]);
}

#define COMMAND(name) \
    { #name, name }

static const struct {
    const char* name;
    long (*run)(void);
} commands[] = {
    COMMAND(fill),
    COMMAND(holds),
    COMMAND(poke),
    COMMAND(peek),
    COMMAND(map_private),
    COMMAND(map_shared),
    COMMAND(map_memfd),
    COMMAND(peek_memfd),
    COMMAND(map_file),
    COMMAND(protect),
    COMMAND(advise),
    COMMAND(resident),
    COMMAND(reallocate),
    COMMAND(start_thread),
    COMMAND(join_thread),
    COMMAND(own_tid),
    COMMAND(thread_id),
    COMMAND(signal_thread),
    COMMAND(create_timer),
    COMMAND(timers_left),
    COMMAND(dirty_arena),
    COMMAND(nonzero_after_trim),
    COMMAND(listen_tcp),
    COMMAND(accept_tcp),
    COMMAND(read_byte),
    COMMAND(watch),
    COMMAND(await_readable),
    COMMAND(start_child),
    COMMAND(quit),
    COMMAND(map_droppable),
    COMMAND(guard),
    COMMAND(is_readable),
    COMMAND(queue_signals),
    COMMAND(read_signal),
    COMMAND(start_counting),
    COMMAND(counts_right),
    COMMAND(make_pipe),
    COMMAND(make_eventfd),
    COMMAND(make_timerfd),
    COMMAND(read_count),
    COMMAND(write_byte),
    COMMAND(open_file),
    COMMAND(duplicate),
    COMMAND(close_from),
    COMMAND(make_dated_timerfd),
    COMMAND(stop_profiling),
    COMMAND(is_profiling),
    COMMAND(map_sealed_memfd),
    COMMAND(memfd_seals),
};

static long obey(char* line) {
    const char *name = strtok(line, " "), *word;

    memset(arg, 0, sizeof(arg));
    for (int i = 0; i < 4 && (word = strtok(NULL, " ")); i++) {
        arg[i] = atol(word);
        path = word;
    }

    for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++)
        if (!strcmp(name, commands[i].name))
            return commands[i].run();
    die(name);
    return 0;
}

int main(void) {
    char line[512];

    /* Under Yama only an ancestor may trace without this. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    signal(SIGUSR1, note_signal);
    sem_init(&done, 0, 0);

    for (;;) {
        read_line(STDIN_FILENO, line, sizeof(line));
        if (!strncmp(line, "child ", 6)) {
            dprintf(to_child, "%s\n", line + 6);
            read_line(from_child, line, sizeof(line));
            dprintf(STDOUT_FILENO, "%s\n", line);
        } else {
            dprintf(STDOUT_FILENO, "%ld\n", obey(line));
        }
    }
}
