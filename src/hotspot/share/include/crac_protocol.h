/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROTOCOL_H
#define CRAC_PROTOCOL_H

/*
 * All that the launcher, the engine, jcrac, the VM and the class library exchange.
 * The build makes the class library's enums from the three tables, line by line.
 *
 * A message is a sequence of fields. Each is key=value and a zero byte, and a key may repeat.
 * On a descriptor, an empty field ends it. Times are nanoseconds since 1970.
 *
 * A newer engine restores an older JVM. So a key that a restore sends keeps its name and
 * meaning, and one that a JVM must not ignore needs a new version.
 */

#include <stdint.h>
#include <string.h>

#define CRAC_PROTOCOL_VERSION 1

/* The name in code and on the wire, who sends it, who reads it, and its value. */
#define CRAC_KEYS(KEY) \
  /* A checkpoint's request */ \
  KEY(DRY_RUN,          "dry-run",          "vm java",     "java vm",     "true to write nothing") \
  KEY(CALLBACKS,        "callbacks",        "vm java",     "java vm",     "true to hold the JVM instead") \
  KEY(TIMEOUT,          "timeout",          "vm java",     "java vm",     "the seconds for which it is held") \
  KEY(AUTO_RESUME,      "auto-resume",      "vm java",     "java vm",     "true if each clone of its machine resumes by itself") \
  KEY(RESOURCES,        "resources",        "vm",          "java",        "what jcmd gives in place of CRaCResources") \
  KEY(POLICY,           "policy",           "vm",          "java",        "the policy file that jcmd names") \
  KEY(LABELS,           "labels",           "vm",          "java",        "those that jcmd gives, as a list") \
  KEY(METRICS,          "metrics",          "vm",          "java",        "the same for metrics") \
  KEY(CLONE,            "clone",            "vm java",     "java vm engine", "the directory of an image that one restore uses at once") \
  KEY(HIBERNATE,        "hibernate",        "java",        "engine",      "true if jcrac serve asks") \
  KEY(STAND_IN,         "stand-in",         "java",        "engine",      "a descriptor, a space, and that of the listener in whose place it is") \
  KEY(PATIENCE,         "patience",         "java",        "vm",          "the milliseconds that native calls get to return") \
  KEY(BEGAN,            "began",            "java",        "engine",      "the time of the request") \
  KEY(CLASS_PATH,       "class-path",       "java",        "engine",      "an entry of the class path, as it was given") \
  KEY(LINK,             "link",             "java",        "engine",      "another path to code") \
  KEY(TARGET,           "target",           "java",        "engine",      "the real path of either, right after it") \
  KEY(CODE,             "code",             "java",        "engine",      "a file that classes came from") \
  KEY(LOOSE,            "loose",            "java",        "engine",      "a mapped file that may change") \
  KEY(TEMPORARY,        "temporary",        "java",        "engine",      "a file to carry; with a slash, all that is below it too") \
  KEY(NOT_TEMPORARY,    "not-temporary",    "java",        "engine",      "a path below those that is left out") \
  KEY(OWN,              "own",              "java",        "engine",      "a temporary path of which each copy is to have its own") \
  KEY(PINNED,           "pinned",           "java",        "engine",      "the same for one that native code writes to") \
  KEY(FAMILY,           "family",           "java",        "engine",      "the byte that a lease locks") \
  KEY(LABEL,            "label",            "java",        "engine",      "name=value") \
  KEY(METRIC,           "metric",           "java",        "engine",      "name=number") \
  KEY(LISTENER,         "listener",         "java",        "engine",      "tcp or udp, 1 if the kernel chose the port, the port and the address, with spaces") \
  KEY(LISTEN,           "listen",           "java",        "engine",      "CRaCListen") \
  KEY(DEFAULT_OPTION,   "default-option",   "java",        "engine",      "an option that counts unless a restore command gives another value") \
  KEY(TOOL,             "tool",             "java",        "engine",      "the main class that each copy runs afresh") \
  KEY(NOTES,            "notes",            "java",        "engine",      "what jcmd is told before the summary") \
  KEY(REPORT,           "report",           "vm",          "vm",          "what the collection has released") \
  KEY(DIRECTORY,        "directory",        "vm launcher", "engine",      "the image's") \
  KEY(JDK,              "jdk",              "vm",          "engine",      "its name and version") \
  KEY(OPTIONS,          "options",          "vm",          "engine",      "CRaCEngineOptions") \
  KEY(COMPRESSION,      "compression",      "vm",          "engine",      "CRaCImageCompression") \
  KEY(CPU_FEATURES,     "cpu-features",     "vm",          "engine",      "CPUFeatures") \
  KEY(ORIGIN,           "origin",           "engine",      "vm",          "the directory that this copy came from") \
  KEY(MAY_REPLACE,      "may-replace",      "vm",          "engine",      "false if the directory is only that of the copy's original") \
  KEY(BUILDING,         "building",         "vm",          "engine",      "true under jcrac build") \
  KEY(VARIABLE_AT,      "variable-at",      "vm",          "engine",      "the address of a string of the environment, in hexadecimal") \
  KEY(PID,              "pid",              "vm",          "engine",      "the JVM's") \
  KEY(CHANNEL,          "channel",          "vm",          "engine vm",   "its descriptor for these messages") \
  KEY(CLIENT,           "client",           "vm",          "engine java", "the descriptor on which jcmd waits, or -1") \
  KEY(DESCRIPTOR,       "descriptor",       "vm",          "engine",      "a number, a space and a fate") \
  KEY(RANGE,            "range",            "vm",          "engine",      "a manifest's record of that name") \
  KEY(MALLOC_WRITTEN,   "malloc-written",   "vm",          "engine",      "true if malloc's unwritten pages are the free ones") \
  KEY(NATIVE,           "native",           "vm",          "engine",      "the id of a thread in native code, a space and its description") \
  KEY(SIGNAL_FLAG,      "signal-flag",      "vm",          "engine",      "the address of an int that a signal to end sets") \
  KEY(BRK_UNUSED,       "brk-unused",       "vm",          "engine",      "true if sbrk fails in the image") \
  KEY(RSEQ,             "rseq",             "vm",          "engine",      "the offset and the size of glibc's area, with a colon") \
  /* Its answers */ \
  KEY(OUTCOME,          "outcome",          "engine vm",   "vm java",     "one of the outcomes") \
  KEY(TEXT,             "text",             "engine vm",   "vm java",     "what to tell the user") \
  KEY(PUBLISH,          "publish",          "vm",          "engine",      "true after a dump that the VM approves") \
  KEY(OBJECTION,        "objection",        "vm",          "engine",      "why it does not") \
  /* A restore command, or JDK.restore */ \
  KEY(CWD,              "cwd",              "launcher",    "engine vm",   "the command's working directory") \
  KEY(OPTION,           "option",           "launcher",    "engine vm",   "an option for the VM, from any source") \
  KEY(TYPED_CLASS_PATH, "typed-class-path", "launcher",    "engine",      "before wildcards are expanded; empty for the default") \
  KEY(ATTACHABLE,       "attachable",       "launcher",    "vm",          "a -javaagent option whose jar names an Agent-Class") \
  KEY(LAUNCH_MODE,      "launch-mode",      "launcher",    "vm",          "what main names: class, or anything else") \
  KEY(MAIN,             "main",             "launcher",    "vm",          "the class or the jar") \
  KEY(ARG,              "arg",              "launcher",    "vm java",     "one of its arguments") \
  KEY(FALLBACK_PROGRAM, "fallback-program", "launcher",    "engine vm",   "what starts normally, if that is allowed") \
  KEY(TYPED_ARG,        "fallback-arg",     "launcher",    "engine vm",   "a word of the command line, from the program's name on") \
  KEY(ENTROPY,          "entropy",          "vm",          "vm",          "the text that JDK.restore was given") \
  /* What the engine adds to it */ \
  KEY(VERSION,          "version",          "engine",      "vm",          "CRAC_PROTOCOL_VERSION; present only in a new process") \
  KEY(ENV,              "env",              "engine",      "engine vm",   "a variable, as name=value") \
  KEY(IGNORED_SIGNALS,  "ignored-signals",  "engine",      "engine vm",   "a hexadecimal mask, from signal 1 up") \
  KEY(UMASK,            "umask",            "engine",      "engine vm",   "in octal") \
  KEY(SUPERVISED,       "supervised",       "engine",      "vm",          "true if the JVM must end with its parent") \
  KEY(CLOSE,            "close",            "engine",      "vm",          "a descriptor that only CRIU needed") \
  KEY(HELPER,           "helper",           "engine vm",   "engine vm",   "the pid of a child that the JVM reaps") \
  KEY(KEEPER,           "keeper",           "engine",      "engine",      "the pid of the helper that removes the image of a clone") \
  KEY(ADVICE,           "advice",           "engine",      "vm",          "a descriptor of a file of CracAdvice") \
  KEY(FAULTS,           "faults",           "engine",      "vm",          "a descriptor of the userfaultfd") \
  KEY(SERVER_STATUS,    "server-status",    "engine",      "vm",          "from the helper that unpacks or checks the pages: a zero byte, or an error") \
  KEY(MEMORY_FILE,      "memory-file",      "engine",      "vm",          "a descriptor of the unpacked pages") \
  KEY(TRAINER,          "trainer",          "engine",      "vm",          "a pipe to jcrac train") \
  KEY(EVICT,            "evict",            "engine",      "vm",          "a descriptor of the pages that training must not find cached") \
  KEY(UNDO,             "undo",             "engine",      "java",        "the directory in which a copy keeps what it changes, for jcrac to put back") \
  KEY(MOVED_FROM,       "moved-from",       "engine",      "java",        "a directory whose own paths this copy has elsewhere") \
  KEY(MOVED_TO,         "moved-to",         "engine",      "java",        "that place, right after it") \
  KEY(LOCK,             "lock",             "engine",      "vm",          "CRAC_LOCK_FORMAT and a path") \
  KEY(REMAP,            "remap",            "engine",      "vm",          "CRAC_REMAP_FORMAT") \
  KEY(REOPEN_FAILURE,   "reopen-failure",   "engine",      "java",        "a descriptor, a space and the reason") \
  KEY(INHERITED,        "inherited",        "engine",      "engine vm",   "a descriptor of a socket that the command was given") \
  KEY(SERVE,            "serve",            "engine",      "java",        "a descriptor of the socket to jcrac serve") \
  KEY(TRIAL,            "trial",            "engine",      "vm",          "true if the copy ends before any of its threads runs") \
  KEY(CAUSE,            "cause",            "vm",          "engine",      "why the VM gives a restore back") \
  /* The phases of a restore */ \
  KEY(LAUNCHER_CPU,     "launcher-cpu",     "launcher",    "vm",          "the nanoseconds that the command had run for") \
  KEY(LAUNCHED,         "launched",         "launcher",    "vm",          "the time at which it ran the engine") \
  KEY(CHECKED,          "checked",          "engine",      "vm",          "the time at which the image was accepted") \
  KEY(UNPACKED,         "unpacked",         "engine",      "vm",          "the time at which CRIU began") \
  KEY(ARRIVED,          "arrived",          "vm",          "vm",          "the time at which the message was read") \
  /* What is left for the class library */ \
  KEY(PROPERTY,         "property",         "vm",          "java",        "name=value") \
  KEY(NEW_ZONE,         "new-zone",         "vm",          "java",        "true if TZ has changed") \
  KEY(NEW_DIRECTORY,    "new-directory",    "vm",          "java",        "the working directory, if it has changed") \
  KEY(AGENT,            "agent",            "vm",          "java",        "what follows -javaagent:") \
  KEY(RECORDING,        "recording",        "vm",          "java",        "the options of a flight recording to start") \
  KEY(RUN_CLASS,        "run-class",        "vm",          "java",        "a class whose main is to run") \
  KEY(REFUSAL,          "refusal",          "vm",          "java",        "why an option was not applied to a JVM that was held") \
  KEY(BEGAN_MILLIS,     "began-millis",     "vm",          "java",        "the command's start, as currentTimeMillis has it") \
  KEY(BEGAN_NANOS,      "began-nanos",      "vm",          "java",        "the same as nanoTime has it")

#define CRAC_OUTCOMES(OUTCOME) \
  OUTCOME(FAILED,   "failed",   "nothing was taken") \
  OUTCOME(RACED,    "raced",    "nothing was taken, because the descriptors changed") \
  OUTCOME(BUSY,     "busy",     "nothing was taken, because of a native call that may return soon") \
  OUTCOME(DUMPED,   "dumped",   "the engine waits for the VM to approve") \
  OUTCOME(SAVING,   "saving",   "the JVM may go on, and another answer follows when the image is published") \
  OUTCOME(DONE,     "done",     "the JVM goes on as the original") \
  OUTCOME(EXIT,     "exit",     "the JVM is to end") \
  OUTCOME(RESTORED, "restored", "the JVM goes on as a copy")

/* What a copy finds under a descriptor's number. */
#define CRAC_FATES(FATE) \
  FATE(KEEP,      "keep",      "what the engine saved; a file that is only read must be unchanged") \
  FATE(DETACH,    "detach",    "a stand-in: a socket whose peer has gone, or /dev/null") \
  FATE(RESET,     "reset",     "a socket whose peer has reset the connection") \
  FATE(REOPEN,    "reopen",    "the file or listener, opened again with its flags, offset and options") \
  FATE(ROAM,      "roam",      "the same socket, on another port if its own is taken") \
  FATE(OPTIONAL,  "optional",  "the same socket, or a stand-in if its port is taken") \
  FATE(APPEND,    "append",    "the file, opened again for appending") \
  FATE(UNCHANGED, "unchanged", "the file, opened again unless it or its neighbours have changed") \
  FATE(LEASE,     "lease",     "a directory, with the lock that shows that its temporary files are in use") \
  FATE(OWN_LEASE, "own-lease", "the same for the directory that has this copy's own paths")

#define CRAC_KEY_CONSTANT(name, ...)     CRAC_KEY_##name,
#define CRAC_OUTCOME_CONSTANT(name, ...) CRAC_OUTCOME_##name,
#define CRAC_FATE_CONSTANT(name, ...)    CRAC_FATE_##name,
#define CRAC_WIRE_NAME(name, wire, ...)  wire,

typedef enum { CRAC_KEYS(CRAC_KEY_CONSTANT) } CracKey;
typedef enum { CRAC_OUTCOMES(CRAC_OUTCOME_CONSTANT) } CracOutcome;
typedef enum { CRAC_FATES(CRAC_FATE_CONSTANT) } CracFate;

static inline const char* crac_key_name(CracKey key) {
  static const char* const names[] = { CRAC_KEYS(CRAC_WIRE_NAME) };
  return names[key];
}

static inline const char* crac_outcome_name(CracOutcome outcome) {
  static const char* const names[] = { CRAC_OUTCOMES(CRAC_WIRE_NAME) };
  return names[outcome];
}

static inline const char* crac_fate_name(CracFate fate) {
  static const char* const names[] = { CRAC_FATES(CRAC_WIRE_NAME) };
  return names[fate];
}

/* The value of a field that has this key, or NULL. */
static inline const char* crac_field_value(const char* field, CracKey key) {
  const size_t length = strlen(crac_key_name(key));
  return strncmp(field, crac_key_name(key), length) == 0 && field[length] == '=' ? field + length + 1 : NULL;
}

/* A descriptor, 1 if the lock is exclusive, its start and its length. */
#define CRAC_LOCK_FORMAT "%d %d %ld %ld "

/* The start, end, protection and offset of a mapping, and a descriptor of its file. */
#define CRAC_REMAP_FORMAT "%zx %zx %d %zx %d"

/* The arguments of a call to madvise. */
typedef struct {
  uint64_t start, length, advice;
} CracAdvice;

/* Where the process binds its sockets. libjli has one under this name, and obeys it in bind. */
#define CRAC_LISTEN_SYMBOL "JLI_CracListen"
#define CRAC_MAX_INHERITED 64
typedef struct {
  const char* moves;                  /* CRaCListen, or NULL */
  int inherited[CRAC_MAX_INHERITED];  /* bound sockets, which are taken in place of new ones */
  int inherited_count;
} CracListen;

/* libjli has crac_listen_replace under this name. */
#define CRAC_REPLACE_SYMBOL "JLI_CracReplaceSocket"

/* Between jcrac serve and a copy, in packets. The copy answers each request, and once unasked, when it is awake. */
typedef enum {
  CRAC_SERVE_LOOK,
  CRAC_SERVE_CLOSE,       /* stop accepting, and close the connections, unless one is in use */
  CRAC_SERVE_HIBERNATE    /* the same, and then take a checkpoint; only a failure is answered */
} CracServeAction;

typedef struct {
  int32_t action;
  int32_t idle_millis;      /* a connection is in use for this long after its last byte; INT32_MAX for ever */
  int32_t patience_millis;  /* the limit for what only may be a request in progress */
  int32_t insist;           /* whether to wait for the requests in progress, instead of giving up */
} CracServeRequest;

typedef enum { CRAC_SERVE_AWAKE, CRAC_SERVE_CLOSED, CRAC_SERVE_FAILED } CracServeState;

typedef struct {
  int32_t state;
  int32_t requests;         /* in progress */
  int32_t quiet_millis;     /* since the last byte on any connection that is open */
  char cause[4096];         /* of a failure */
} CracServeAnswer;

/* The arguments of the main class, which end with NULL. libjli has them under this name. */
#define CRAC_ARGUMENTS_SYMBOL "JLI_CracArguments"

/* What jcrac run gives the launcher as the main class. */
#define CRAC_TOOL_MAIN "jcrac-run"

/* The first argument of lib/cracengine. Unless noted, the second is a descriptor with a message. */
#define CRAC_COMMAND_CHECK           "check"            /* from the VM; may end with CRAC_STATUS_HELP */
#define CRAC_COMMAND_CPU_FEATURES    "cpu-features"     /* from the VM, with the flag's value */
#define CRAC_COMMAND_CHECKPOINT      "checkpoint"       /* from the VM */
#define CRAC_COMMAND_RESTORE         "restore"          /* from the launcher */
#define CRAC_COMMAND_RESTORE_FAILED  "restore-failed"   /* from CRIU, with its error before the descriptor */
#define CRAC_COMMAND_RESTORE_REFUSED "restore-refused"  /* from a restored VM */
#define CRAC_STATUS_HELP 2

/*
 * The helper in lib that talks to object stores. Its arguments are one of these, a URL, a timeout in seconds, and those noted.
 * For a fetch, its stdio is a socket. It sends a problem, or three descriptors: of the manifest, of the file of
 * a Download, and of its progress, which is empty if the file is complete.
 */
#define CRAC_STORE_PROGRAM "cracstore"
#define CRAC_STORE_FETCH   "fetch"      /* from the engine: the cache's limit in bytes, and perhaps its path */
#define CRAC_STORE_FETCH_UNSIGNED "fetch-unsigned"  /* the same for a restore that checks no signature */
#define CRAC_STORE_PUSH    "push"       /* from jcrac: a directory, and perhaps a secret key's file */
#define CRAC_STORE_PULL    "pull"       /* from jcrac: a directory, and the files of the trusted public keys */

/* From the engine to the launcher: the command is run again, for a normal start. */
#define CRAC_FALLBACK_VARIABLE "JDK_CRAC_FALLBACK"

/* From the launcher to its descendants: the restore that they ignore if they inherit it in an option variable. */
#define CRAC_SERVED_VARIABLE "JDK_CRAC_RESTORED_FROM"

/* From the launcher to the VM: the value of -XX:CPUFeatures that the C library obeys. */
#define CRAC_CPU_VARIABLE "JDK_CRAC_CPU_FEATURES"

/* From jcrac to the engine: the descriptor on which a copy in training says that it is ready. */
#define CRAC_TRAINER_VARIABLE "JDK_CRAC_TRAINER"

/* From jcrac to the engine: the value of the key UNDO. That directory has a journal, and the files that it numbers. */
#define CRAC_UNDO_VARIABLE "JDK_CRAC_UNDO"
/* How the variables start that are only for lib/cracstore, and reach no JVM. */
#define CRAC_STORE_VARIABLES "JDK_CRAC_STORE_"
/* From jcrac serve to the engine: the descriptor of its socket. */
#define CRAC_SERVE_VARIABLE "JDK_CRAC_SERVE"
/* From jcrac clone to the engine: a child that removes the image, when that descriptor is closed or it gets that signal. */
#define CRAC_KEEPER_VARIABLE  "JDK_CRAC_KEEPER"
#define CRAC_RELEASE_VARIABLE "JDK_CRAC_RELEASE"
#define CRAC_RELEASE_SIGNAL   SIGUSR1
/* From jcrac build to the JVMs of its command: the image directory, and how often a tool's main runs before it. */
#define CRAC_BUILD_VARIABLE "JDK_CRAC_BUILD"
#define CRAC_RUNS_VARIABLE  "JDK_CRAC_BUILD_RUNS"

/* In the image directory, while the VM is held there. It takes a restore command. */
#define CRAC_RESUME_SOCKET "crac-resume"
/* In the directory where jcrac serve keeps its state. */
#define CRAC_SERVE_LOCK    "crac-serve.lock"
#define CRAC_PID_FILE      "pid"

/* How the name of any file starts that a copy's memory is mapped from. */
#define CRAC_PAGES_PREFIX "pages-"

#endif
