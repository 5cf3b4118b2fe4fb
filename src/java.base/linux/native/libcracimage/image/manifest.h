/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_MANIFEST_H
#define CRAC_MANIFEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"
#include "util/strings_list.h"

/* The format is described in doc/image-format.md. */
#define MANIFEST_MAGIC "Thaw CRaC image "
/* It goes up with any change to what a restore tells the JVM, or expects of CRIU's files. */
#define MANIFEST_VERSION 4
/* The outer manifest of a sealed image. */
#define MANIFEST_SEALED_VERSION 3
#define MANIFEST_LIMIT          (16 << 20)

/* A range of the JVM's memory, or of the file that holds it: who owns it, and how the engine treats it. */
typedef struct {
    uint64_t start, end;
    char kind[16];
    char policy[16];
} Range;

/* A file of the generation, or one that the JVM needs. Only the latter has a fingerprint. */
typedef struct {
    uint64_t size, checksum, fingerprint;
    char* path;
} FileRecord;

/* A descriptor that is not in the engine's image, and how a restore provides it. */
typedef struct {
    int fd;
    char* recipe;
} Descriptor;

/* A path as the JVM was given it, and the real path that it led to. */
typedef struct {
    char* target;
    char* path;
} Link;

/* Something that CRIU opens by its path, and whose content does not matter. */
typedef struct {
    uint64_t access; /* as for access(2) */
    uint64_t least_size;
    char* path;
} Opening;

/* A file that the JVM may write to. */
typedef struct {
    char mode[16]; /* what a change means: one of the GUARD_ words */
    uint64_t size, checksum;
    char* path;
} Guard;

#define GUARD_FREE "free" /* nothing */
#define GUARD_WARN "warn" /* a warning */
#define GUARD_SIZE "size" /* a warning, and a refusal if the size differs */
#define GUARD_SAME "same" /* a refusal */

/* The files in a directory whose names fit a pattern. Each has a guard, so one that has none is new. */
typedef struct {
    char mode[16];
    uint64_t deep; /* whether subdirectories count */
    char* pattern;
    char* path;
} Neighbours;

typedef struct {
    int fd;
    char kind[16]; /* posix, ofd or flock */
    uint64_t exclusive;
    uint64_t start, length; /* a length of 0 has no end */
    char* path;
} Lock;

/* A temporary file in the image. */
typedef struct {
    char kind[16]; /* directory, file, link or deleted */
    uint64_t mode, modified;
    uint64_t offset, size, checksum; /* of its content, in the part CARRIED_NAME */
    char* path;
} Carried;

/* A temporary file or directory whose name no other start would choose. Each copy has its own. */
typedef struct {
    uint64_t is_pinned; /* whether it has to be at this very path, since native code knows that */
    char* path;
} OwnPath;

/* A variable of the JVM's environment whose value is in the image. */
typedef struct {
    uint64_t is_secret; /* by its looks */
    char* name;
} Variable;

/* A shared mapping of a deleted file. */
typedef struct {
    uint64_t start, end, protection, offset;
    uint64_t carried; /* the file's index */
} Remap;

/* A port on which the application listened when the checkpoint was asked for. */
typedef struct {
    char kind[16];   /* tcp or udp */
    uint64_t chosen; /* whether the kernel chose the port */
    uint64_t port;
    uint64_t asked; /* what the application asked for, before CRaCListen */
    char* address;
} Listener;

typedef struct {
    char* name;
    char* value;
} Label;

/* An option for the engine that counts unless the restore command gives another value. */
typedef struct {
    char* text;
} DefaultOption;

typedef struct {
    char* text;
} Word;

/* Arguments for which a tool's image has been proved. */
typedef struct {
    uint64_t on_terminal; /* whether also for a run on a terminal */
    char* pattern;        /* see tool_options.h */
} ProvedOptions;

/* The key of a sealed image, encrypted for one public key. Both are in base 64. */
typedef struct {
    char* name;
    char* box;
} Recipient;

typedef struct {
    uint64_t version;
    char* generation;
    char* jdk;
    char* architecture; /* NULL for x86_64 */
    uint64_t page_size; /* 0 for 4 KiB */
    char* cpu_features;
    char* memory; /* the part that has the JVM's private memory, by its unpacked name */
    char* cwd;    /* NULL in version 1 */
    char* class_path_variable;
    char* tool; /* the main class or jar that each copy runs afresh, or NULL */
    uint64_t pid;
    uint64_t created;  /* seconds since 1970 */
    uint64_t channel;  /* the descriptor on which the JVM waits for its message */
    uint64_t first_fd; /* of a tool: the lowest of its descriptors beside stdio */
    uint64_t free_fd;  /* above all of the JVM's descriptors */
    uint64_t keep_pids, tcp_established, direct_map, verify;
    uint64_t brk_unused;  /* whether the JVM can do without its program break */
    uint64_t files_stamp; /* on the host of the checkpoint; see files_stamp.h */

    Range* ranges; /* by address */
    Range* spans;  /* by offset in the memory part */
    FileRecord* parts;
    FileRecord* needs;
    Descriptor* descriptors;
    size_t range_count, span_count, part_count, need_count, descriptor_count;

    FileRecord* code; /* like needs, but it may be missing */
    Link* class_path;
    Link* links;
    Opening* openings;
    Guard* guards;
    Neighbours* neighbours;
    Lock* locks;
    Carried* carried; /* a directory comes before its content */
    Remap* remaps;
    size_t code_count, class_path_count, link_count, opening_count, guard_count, neighbours_count, lock_count,
        carried_count, remap_count;

    Listener* listeners;
    Label* labels;
    Label* metrics;
    DefaultOption* options;
    size_t listener_count, label_count, metric_count, option_count;

    OwnPath* own;
    Variable* variables;
    size_t own_count, variable_count;

    Word* command; /* of a normal start, if that is known; for a tool, what comes before its arguments */
    ProvedOptions* proved;
    Word* kept_hooks; /* see the key KEPT_HOOK */
    size_t command_count, proved_count, kept_hook_count;

    Recipient* recipients; /* if there are any, it has only these, the generation and the parts */
    size_t recipient_count;

} Manifest;

/* Fills a zeroed manifest, which must be freed even if this fails. */
bool manifest_parse(Manifest* manifest, const char* text, size_t length, Error* error);

/* The same from an open file. */
bool manifest_read(Manifest* manifest, int fd, Error* error);

/* Adds a range that is written as "start end kind policy". */
bool manifest_add_range(Manifest* manifest, const char* text);

/* The range that has an address, or NULL. */
const Range* manifest_range_at(const Manifest* manifest, uint64_t address);

/* Whether a restore may map it from the image. False for NULL. */
bool range_is_mapped(const Range* range);

/* The part of that name, or NULL. */
const FileRecord* manifest_find_part(const Manifest* manifest, const char* name);

/* The part that has the JVM's private memory, packed or not. NULL if it is missing. */
const FileRecord* manifest_memory_part(const Manifest* manifest);

/* The value of a name among labels or metrics, or NULL. */
const char* manifest_find_label(const Label* labels, size_t count, const char* name);

/* What follows a flag, such as "-XX:Name=", in each of its options that starts so. */
Strings manifest_option_values(const Manifest* manifest, const char* flag);

/* Otherwise the image has the whole environment of its JVM. */
bool manifest_lists_variables(const Manifest* manifest);

bool manifest_is_packed(const Manifest* manifest);

/* In the manifest's own version, and without the optional records that this release does not know. */
char* manifest_format(const Manifest* manifest);

Manifest manifest_copy(const Manifest* manifest);
void Manifest_cleanup(Manifest* manifest);

const char* manifest_architecture(const Manifest* manifest);

/* Whether the image is for this architecture. One with other pages than this host's cannot even be read. */
bool manifest_check_machine(const Manifest* manifest, Error* error);

#endif
