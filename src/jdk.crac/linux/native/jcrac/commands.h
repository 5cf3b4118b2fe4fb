/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_COMMANDS_H
#define JCRAC_COMMANDS_H

#include "cracimage.h"
#include "probe.h"

/* A published generation, which stays in place while it is open. */
typedef struct {
    const char* directory;
    int generation;
    Manifest manifest;
} Image;

/* Opens the one in image->directory. */
bool open_image(Image* image);

#define MAX_COPIES 256

/* What the command line asks for. */
typedef struct {
    bool help;
    bool json;
    Codec codec;
    uint32_t chunk_size;    /* 0 for the codec's default */
    char** java_options;    /* both end with NULL */
    char** command;

    const char* key_file;
    const char** public_keys;       /* to seal for, or to trust */
    size_t public_key_count;
    /* Of build */
    Probe* probes;
    size_t probe_count;
    const char* warm;       /* a shell command */
    int warm_seconds, timeout_seconds, runs;
    bool tool, pack, verbose;

    const char* destination;
    /* Of export and push */
    bool allow_secrets;
    const char** includes;
    size_t include_count;

    /* Of serve */
    int idle_millis, copies;
    int silent_millis;      /* 0 for never */
    bool stateless;
    const char* hibernate;
    /* Of clone */
    pid_t pid;
    /* Of vm */
    const char *parent, *socket;
    int raw_above, record_millis;
    /* Of cache */
    bool clear;
} Request;

/* Checks the signature of an open image if keys are trusted, and unseals it if it is sealed and there is a key. */
bool unlock_image(Image* image, const Request* request);

/* The option that gives that key to a restore. */
char* key_option(const char* key_file);

/* Each prints its result, or returns false with a problem. */
bool inspect(Image* image, const Request* request);
bool verify(Image* image, const Request* request);
bool pack(Image* image, const Request* request);
bool unpack(Image* image, const Request* request);
bool train(Image* image, const Request* request);
bool export(Image* image, const Request* request);
bool run(Image* image, const Request* request);
bool serve(Image* image, const Request* request);
bool seal(Image* image, const Request* request);
bool sign(Image* image, const Request* request);

/* These get only their first operand, in the place of the directory. */
bool keygen(Image* name, const Request* request);
bool push(Image* image, const Request* request);
bool pull(Image* url, const Request* request);
bool clone_jvm(Image* process, const Request* request);
bool cache(Image* place, const Request* request);
bool build(Image* place, const Request* request);
bool doctor(Image* place, const Request* request);
bool vm_pack(Image* file, const Request* request);
bool vm_unpack(Image* file, const Request* request);
bool vm_inspect(Image* file, const Request* request);
bool vm_verify(Image* file, const Request* request);
bool vm_serve(Image* file, const Request* request);
bool vm_bench(Image* file, const Request* request);

/* For build: the same without the result's line. */
bool pack_quietly(Image* image, const Request* request, uint64_t* allocated);

/* What is done to a copy in training. It runs in a child process, whose pid start returns. */
typedef struct {
    const char* name;
    pid_t (*start)(const void* context);
    const void* context;
    int output;             /* for the copy, or -1 */
} Exercise;

bool train_quietly(Image* image, const char* stage, char** java_options, const Exercise* exercise, uint64_t* working_set);

/* The first file that must not change, or NULL. */
const char* guarded_file(const Manifest* manifest);

/* The names of the variables whose values an image has, separated by commas. */
char* variables_in(const Manifest* manifest, bool only_secrets);

/* Whether an image may leave this host. */
bool check_secrets(const Manifest* manifest, const Request* request);

/* The text in quotes. */
char* json_quoted(const char* text);

static inline double in_mib(uint64_t bytes) {
    return (double) bytes / (1 << 20);
}

#endif
