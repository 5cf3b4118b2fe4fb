/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROTOCOL_H
#define CRAC_PROTOCOL_H

/*
 * All that the launcher, the engine, jcrac, the VM and the class library exchange.
 * The build makes the class library's enums from the four tables, line by line, and its class Protocol from
 * the definitions that are a text or a number.
 *
 * A message is a sequence of fields. Each is key=value and a zero byte, and a key may repeat.
 * On a descriptor, an empty field ends it. Times are nanoseconds since 1970.
 *
 * An image whose manifest has an earlier version is left to the JDK that made it. So a change to what a
 * restore sends needs a new MANIFEST_VERSION, and no code for the old form.
 */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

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
  KEY(KEEP_RUNNING,     "keep-running",     "java",        "engine",      "true if the JVM goes on, whatever its options say") \
  KEY(STAND_IN,         "stand-in",         "java",        "engine",      "CRAC_STAND_IN_FORMAT") \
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
  KEY(LISTENER,         "listener",         "java",        "engine",      "CRAC_LISTENER_FORMAT and the address") \
  KEY(LISTEN,           "listen",           "java",        "engine",      "CRaCListen") \
  KEY(DEFAULT_OPTION,   "default-option",   "java",        "engine",      "an option that counts unless a restore command gives another value") \
  KEY(TOOL,             "tool",             "java",        "engine",      "the main class or jar that each copy runs afresh") \
  KEY(INPUT,            "input",            "java",        "engine",      "CRAC_INPUT_FORMAT and the name of something that the start read") \
  KEY(VALUE,            "value",            "java",        "engine",      "what an input was, right after it, unless the engine can see that") \
  KEY(WATCHED_CLASS,    "watched-class",    "java",        "vm",          "how the name of a class ends that an adapter renews") \
  KEY(NOTES,            "notes",            "java",        "engine",      "what jcmd is told before the summary") \
  KEY(REPORT,           "report",           "vm",          "vm",          "what the collection has released") \
  KEY(DIRECTORY,        "directory",        "vm launcher", "engine",      "the image's") \
  KEY(JDK,              "jdk",              "vm",          "engine",      "its name and version") \
  KEY(OPTIONS,          "options",          "vm",          "engine",      "CRaCEngineOptions") \
  KEY(COMPRESSION,      "compression",      "vm",          "engine",      "CRaCImageCompression") \
  KEY(CPU_FEATURES,     "cpu-features",     "vm",          "engine",      "CPUFeatures") \
  KEY(ORIGIN,           "origin",           "engine",      "vm",          "the directory that this copy came from") \
  KEY(MAY_REPLACE,      "may-replace",      "vm",          "engine",      "false if the directory is only that of the copy's original") \
  KEY(BUILDING,         "building",         "vm jcrac engine", "engine vm java", "true under jcrac build, for its original and for the copy that rehearses") \
  KEY(VARIABLE_AT,      "variable-at",      "vm",          "engine",      "the address of a string of the environment, in hexadecimal") \
  KEY(PID,              "pid",              "vm",          "engine",      "the JVM's") \
  KEY(CHANNEL,          "channel",          "vm",          "engine vm",   "its descriptor for these messages") \
  KEY(CLIENT,           "client",           "vm",          "engine java", "the descriptor on which jcmd waits, or -1") \
  KEY(DESCRIPTOR,       "descriptor",       "vm",          "engine",      "CRAC_NUMBERED_FORMAT with a descriptor, and its fate") \
  KEY(RANGE,            "range",            "vm",          "engine",      "CRAC_RANGE_FORMAT") \
  KEY(MALLOC_WRITTEN,   "malloc-written",   "vm",          "engine",      "true if malloc's unwritten pages are the free ones") \
  KEY(NATIVE,           "native",           "vm",          "engine",      "CRAC_NUMBERED_FORMAT with the id of a thread in native code, and its description") \
  KEY(SIGNAL_FLAG,      "signal-flag",      "vm",          "engine",      "the address of an int that a signal to end sets") \
  KEY(BRK_UNUSED,       "brk-unused",       "vm",          "engine",      "true if sbrk fails in the image") \
  KEY(RSEQ,             "rseq",             "vm",          "engine",      "CRAC_RSEQ_FORMAT") \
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
  KEY(NEW_PROCESS,      "new-process",      "engine",      "vm",          "true; present only in a new process") \
  KEY(ENV,              "env",              "engine",      "engine vm",   "a variable, as name=value") \
  KEY(STORE_ENV,        "store-env",        "engine java", "engine",      "one for lib/cracstore alone") \
  KEY(IGNORED_SIGNALS,  "ignored-signals",  "engine",      "engine vm",   "a hexadecimal mask, from signal 1 up") \
  KEY(UMASK,            "umask",            "engine",      "engine vm",   "in octal") \
  KEY(SUPERVISED,       "supervised",       "engine",      "vm",          "true if the JVM must end with its parent") \
  KEY(CLOSE,            "close",            "jcrac engine", "engine vm",   "a descriptor that the JVM closes once it has its memory") \
  KEY(HELPER,           "helper",           "jcrac engine vm", "engine vm",   "the pid of a child that the JVM reaps; CRAC_END_SIGNAL ends it") \
  KEY(ADVICE,           "advice",           "engine",      "vm",          "a descriptor of a file of CracAdvice") \
  KEY(FAULTS,           "faults",           "engine",      "vm",          "a descriptor of the userfaultfd") \
  KEY(SERVER_STATUS,    "server-status",    "engine",      "vm",          "a socket to the helper that unpacks or checks the pages: a zero byte, or an error") \
  KEY(RESTORER,         "restorer",         "engine",      "vm",          "CRAC_AREA_FORMAT: what the restorer has left in memory, and no later image needs") \
  KEY(MEMORY_FILE,      "memory-file",      "engine",      "vm",          "a descriptor of the unpacked pages") \
  KEY(TRAINER,          "trainer",          "jcrac engine", "engine vm",   "a pipe on which a copy in training says that it is ready") \
  KEY(EVICT,            "evict",            "engine",      "vm",          "a descriptor of the pages that training must not find cached") \
  KEY(UNDO,             "undo",             "jcrac engine", "engine java", "the directory in which a copy keeps what it changes, for jcrac to put back") \
  KEY(MOVED_FROM,       "moved-from",       "engine",      "java",        "a directory whose own paths this copy has elsewhere") \
  KEY(MOVED_TO,         "moved-to",         "engine",      "java",        "that place, right after it") \
  KEY(LOCK,             "lock",             "engine",      "vm",          "CRAC_LOCK_FORMAT and a path") \
  KEY(REMAP,            "remap",            "engine",      "vm",          "CRAC_REMAP_FORMAT") \
  KEY(REOPEN_FAILURE,   "reopen-failure",   "engine",      "java",        "CRAC_NUMBERED_FORMAT with a descriptor, and the reason") \
  KEY(INHERITED,        "inherited",        "engine",      "engine vm",   "a descriptor of a socket that the command was given") \
  KEY(SERVE,            "serve",            "jcrac engine", "engine java", "a descriptor of the socket to jcrac serve") \
  KEY(TRIAL,            "trial",            "engine",      "vm",          "true if the copy ends before any of its threads runs") \
  KEY(CONTINUES,        "continues",        "jcrac engine", "engine java", "true if a running JVM goes on in this process, so that only what the command gives is compared") \
  KEY(DIFFERENCE,       "difference",       "engine",      "engine java", "CRAC_NUMBERED_FORMAT with the kind of an input that callbacks must read again, and its name") \
  KEY(SHOWN_AS,         "shown-as",         "engine",      "engine",      "its name for CRaCMayChange, right after it") \
  KEY(EXPLANATION,      "explanation",      "engine",      "engine",      "how it differs, right after that") \
  KEY(UNASKED,          "unasked",          "engine",      "java",        "a variable that is new or gone, and that a framework has copied but not asked for") \
  KEY(UNSET,            "unset",            "engine",      "java",        "a property that the start was given and did not read, and that the command lacks") \
  KEY(UNREAD,           "unread",           "java",        "engine",      "a difference that they have not read again") \
  KEY(CAUSE,            "cause",            "vm",          "engine",      "why the VM gives a restore back") \
  /* The choice among the images of a cache, or of tools */ \
  KEY(CANDIDATE,        "candidate",        "launcher engine","engine",      "an image that may fit the command, the best first") \
  KEY(PASSED,           "passed",           "engine",      "engine",      "one that has not") \
  KEY(MISS,             "miss",             "engine",      "engine java", "why the first has not, or why there is none") \
  KEY(VACANT,           "vacant",           "engine",      "engine",      "a place in a store whose image is missing, or of no use any more") \
  KEY(LAST,             "last",             "engine",      "engine",      "true if no later candidate can fit") \
  KEY(CALLERS,          "callers",          "engine",      "engine",      "CRAC_NUMBERED_FORMAT with a descriptor that the command has inherited, and its inode") \
  /* CRaCCache */ \
  KEY(CACHE,            "cache",            "launcher engine","engine vm java","its value") \
  KEY(ROOT,             "root",             "engine java", "engine",      "the local directory for it") \
  KEY(PROGRAM,          "program",          "engine",      "engine",      "the directory in that for this command") \
  KEY(SITUATION,        "situation",        "engine",      "engine",      "a digest of the whole command and its environment") \
  KEY(OPTIONS_DIGEST,   "options-digest",   "engine",      "engine",      "one of the options that no image can do without") \
  KEY(CODE_DIGEST,      "code-digest",      "engine",      "engine",      "one of the sizes and times on the class path") \
  KEY(CREATED,          "created",          "engine",      "engine",      "the seconds since 1970 at which an image was made") \
  KEY(MAX_AGE,          "max-age",          "vm",          "engine",      "the seconds after which it expires") \
  KEY(SIZE_LIMIT,       "size-limit",       "vm",          "engine",      "CRaCCacheSize") \
  KEY(WARM_UP,          "warm-up",          "vm",          "java jcrac",  "CRaCWarmUp") \
  KEY(WARM_UP_MILLIS,   "warm-up-millis",   "vm java",     "java jcrac",  "the time for all of CRaCWarmUpTimeout, or for the requests") \
  KEY(HELD_PORT,        "held-port",        "java",        "jcrac",       "CRAC_STAND_IN_FORMAT with a port, and the one that leads to it for now") \
  KEY(PROBATION,        "probation",        "engine",      "vm",          "a descriptor to which a copy writes a byte, unless it fails early") \
  /* Tools */ \
  KEY(METHOD,           "method",           "vm",          "java",        "the class and the method that each copy calls in the place of main") \
  KEY(TOOL_ARG,         "tool-arg",         "java",        "engine",      "an argument of the warm-up") \
  KEY(TERMINAL,         "terminal",         "engine",      "java",        "true if any of the standard descriptors is one") \
  KEY(KEPT_HOOK,        "kept-hook",        "engine java", "java jcrac",  "who adds a shutdown hook only once, so that each run needs that of the warm-up") \
  KEY(PROOF,            "proof",            "engine",      "java",        "the file to which a copy that is being proved adds its report") \
  KEY(REREAD,           "reread",           "java",        "jcrac",       "CRAC_NUMBERED_FORMAT with the kind of an input that this copy has read again, and its name") \
  KEY(LEADING_ARGS,     "leading-args",     "java",        "jcrac",       "how many arguments do not reach the method; it ends a report") \
  /* The phases of a restore */ \
  KEY(LAUNCHER_CPU,     "launcher-cpu",     "launcher",    "vm",          "the nanoseconds that the command had run for") \
  KEY(LAUNCHED,         "launched",         "launcher",    "vm",          "the time at which it ran the engine") \
  KEY(OPENED,           "opened",           "engine",      "vm",          "the time at which it had opened the image") \
  KEY(COMPARED,         "compared",         "engine",      "vm",          "the time at which it had compared the inputs") \
  KEY(CHECKED,          "checked",          "engine",      "vm",          "the time at which the image was accepted") \
  KEY(UNPACKED,         "unpacked",         "engine",      "vm",          "the time at which the plan was complete") \
  KEY(ARRIVED,          "arrived",          "vm",          "vm",          "the time at which the message was read") \
  /* What is left for the class library */ \
  KEY(PROPERTY,         "property",         "vm",          "java",        "name=value") \
  KEY(NEW_ZONE,         "new-zone",         "engine vm",   "vm java",     "true if TZ or the host's time zone has changed") \
  KEY(DIRECT_MEMORY,    "direct-memory",    "vm",          "java",        "the bytes of MaxDirectMemorySize, if the command has it") \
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

/* What a start has read, and how. An image stores the numbers of these rows. */
#define CRAC_INPUTS(INPUT) \
  INPUT(VARIABLE,        "variable",        "a variable that was asked for by its name") \
  INPUT(COPIED_VARIABLE, "copied-variable", "one whose value was taken in a walk through all") \
  INPUT(SEEN_VARIABLE,   "seen-variable",   "one whose name a walk has passed") \
  INPUT(ALL_VARIABLES,   "all-variables",   "a walk, for which any new variable counts") \
  INPUT(LIKE_VARIABLES,  "like-variables",  "a walk by code that asks for what it wants, so that only variables with the first word of such a name count") \
  INPUT(PROPERTY,        "property",        "a system property that was asked for by its name") \
  INPUT(COPIED_PROPERTY, "copied-property", "one that a walk through all has passed") \
  INPUT(ALL_PROPERTIES,  "all-properties",  "such a walk") \
  INPUT(OPTION,          "option",          "an option of the VM") \
  INPUT(ARGUMENTS,       "arguments",       "the arguments of the main class or jar that it names") \
  INPUT(LOCALE,          "locale",          "the locales for display and for formats") \
  INPUT(ENCODING,        "encoding",        "the platform's encoding") \
  INPUT(ZONE,            "zone",            "the default time zone, which an object still holds") \
  INPUT(RENEWED_ZONE,    "renewed-zone",    "the same if none does") \
  INPUT(READ,            "read",            "a file that was opened for reading") \
  INPUT(LISTED,          "listed",          "a directory that was listed") \
  INPUT(FOUND,           "found",           "a file that was only looked for") \
  INPUT(NOT_FOUND,       "not-found",       "the same if it was missing") \
  INPUT(WRITTEN,         "written",         "a file or a directory that was created, written or removed") \
  INPUT(RENEWED_FILE,    "renewed-file",    "a file that the JDK reads again in a copy") \
  INPUT(PEER,            "peer",            "an address that was connected to") \
  INPUT(UNRECORDED,      "unrecorded",      "all that came after the limit") \
  INPUT(RESOURCES,       "resources",       "a mark: the application has callbacks, which may read an input again") \
  INPUT(ADAPTER,         "adapter",         "an adapter that renews a library in each copy") \
  INPUT(DRAW,            "draw",            "a class that drew a random value, which all copies share") \
  INPUT(DIRECTORY,       "directory",       "a sign that a tool has kept the working directory of its warm-up")

#define CRAC_KEY_CONSTANT(name, ...)     CRAC_KEY_##name,
#define CRAC_OUTCOME_CONSTANT(name, ...) CRAC_OUTCOME_##name,
#define CRAC_FATE_CONSTANT(name, ...)    CRAC_FATE_##name,
#define CRAC_INPUT_CONSTANT(name, ...)   CRAC_INPUT_##name,
#define CRAC_WIRE_NAME(name, wire, ...)  wire,

typedef enum { CRAC_KEYS(CRAC_KEY_CONSTANT) } CracKey;
typedef enum { CRAC_OUTCOMES(CRAC_OUTCOME_CONSTANT) } CracOutcome;
typedef enum { CRAC_FATES(CRAC_FATE_CONSTANT) } CracFate;
typedef enum { CRAC_INPUTS(CRAC_INPUT_CONSTANT) CRAC_INPUT_KINDS } CracInput;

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

static inline const char* crac_input_name(CracInput kind) {
  static const char* const names[] = { CRAC_INPUTS(CRAC_WIRE_NAME) };
  return names[kind];
}

/* The value of a field that has this key, or NULL. */
static inline const char* crac_field_value(const char* field, CracKey key) {
  const size_t length = strlen(crac_key_name(key));
  return strncmp(field, crac_key_name(key), length) == 0 && field[length] == '=' ? field + length + 1 : NULL;
}

/*
 * The values that have several words. One format serves to print and to scan. If it ends with a space, a text
 * follows, which crac_text_after finds.
 */

#define CRAC_NUMBERED_FORMAT "%d "
/* A descriptor, and that of the listener in whose place it is. */
#define CRAC_STAND_IN_FORMAT "%d %d"
/* 1 for tcp and 0 for udp, 1 if the kernel chose the port, and the port. */
#define CRAC_LISTENER_FORMAT "%d %d %d "
/* A descriptor, 1 if the lock is exclusive, its start and its length. */
#define CRAC_LOCK_FORMAT "%d %d %ld %ld "
/* The start, end, protection and offset of a mapping, and a descriptor of its file. */
#define CRAC_REMAP_FORMAT "%zx %zx %d %zx %d"
/* The start and the end of some memory. */
#define CRAC_AREA_FORMAT "%zx %zx"
/* The kind of the range that the key RESTORER names. */
#define CRAC_RESTORER_KIND "restorer"
/* The start, end, kind and policy of some memory, as in a manifest's record. */
#define CRAC_RANGE_FORMAT "%zx %zx %s %s"
/* The kind of an input, 1 if a value follows, the milliseconds since 1970 at which it was read or else 0, and who read it. */
#define CRAC_INPUT_FORMAT "%d %d %ld %s "
/* The offset and the size of glibc's area for restartable sequences. */
#define CRAC_RSEQ_FORMAT "%zd:%u"

static inline const char* crac_text_after(const char* value, const char* format) {
  for (const char* space = strchr(format, ' '); space != NULL; space = strchr(space + 1, ' ')) {
    value += strcspn(value, " ");
    value += *value == ' ';
  }
  return value;
}

/* The arguments of a call to madvise. */
typedef struct {
  uint64_t start, length, advice;
} CracAdvice;

/* The most variables, properties or paths that a JVM records. */
#define CRAC_MAX_INPUTS 50000
/* Where the last argument of a call comes from, as far as the caller's bytecode shows it. */
#define CRAC_SEED_UNKNOWN 0
#define CRAC_SEED_LITERAL 1
/* From a SecureRandom, which may itself have been given a seed. */
#define CRAC_SEED_SECURE  2
/* From a clock, or from a generator that always seeds itself. */
#define CRAC_SEED_FRESH   3

/* What CRaCMayChange calls the default time zone. */
#define CRAC_ZONE_PROPERTY "user.timezone"

/* How the options start that change which code runs. The VM refuses one that its image lacks. */
#define CRAC_CODE_OPTIONS \
  "-agentlib:", "-agentpath:", "-Xrun", "-Xbootclasspath", "--module-path", "--upgrade-module-path", "--patch-module", \
  "--add-modules", "--limit-modules"
/* The launcher makes these up, and a copy keeps its own. The class path and the arguments are compared apart. */
#define CRAC_LAUNCHER_OPTIONS \
  "-Djava.class.path=", "-Dsun.java.command=", "-Dsun.java.launcher", "-Djdk.module.main="

#define CRAC_MAY_CHANGE_OPTION "-XX:CRaCMayChange="
#define CRAC_MAX_AGE_OPTION "-XX:CRaCMaxAge="
#define CRAC_MALFORMED_AGE "-XX:CRaCMaxAge takes a whole number above 0 and one of the units s, m, h and d, as in 12h"

/* The seconds of such an age, or 0 if it is malformed. */
static inline uint64_t crac_parse_age(const char* text) {
  static const char units[] = "smhd";
  static const uint64_t seconds[] = { 1, 60, 60 * 60, 24 * 60 * 60 };
  const size_t digits = strspn(text, "0123456789");
  const char* const unit = strchr(units, text[digits]);
  if (digits > 9 || unit == NULL || *unit == '\0' || text[digits + 1] != '\0') {
    return 0;
  }
  return strtoull(text, NULL, 10) * seconds[unit - units];
}

#define CRAC_CACHE_OPTION "-XX:CRaCCache="
#define CRAC_CACHE_DEFAULT_AGE "1d"

#define CRAC_LISTEN_OPTION "-XX:CRaCListen="
#define CRAC_MALFORMED_MOVE_FORMAT \
  "-XX:CRaCListen takes entries such as 8080=9090, 8080=127.0.0.2:9090, 8080=[::1] and 8080=shared, not '%.*s'"

/* Where the process binds its sockets. */
#define CRAC_FIRST_INHERITED 3
#define CRAC_MAX_INHERITED 64
typedef struct {
  const char* moves;                  /* CRaCListen, or NULL */
  int inherited[CRAC_MAX_INHERITED];  /* bound sockets, which are taken in place of new ones */
  int inherited_count;
  int may_hold_clients;               /* under CRaCCache */
} CracListen;

/* The library in lib that obeys it. The VM loads it only when there is something to obey. */
#define CRAC_NET_LIBRARY "cracnet"
typedef struct {
  /* Returns the first entry of the moves that is malformed, and its length, or NULL. */
  const char* (*find_malformed)(const char* moves, int* length);
  /* Puts the sockets of LISTEN_FDS into a plan. */
  void (*inherit)(CracListen* plan);
  /* From now on, the calls to bind of native libraries follow a plan. It stays the VM's, which may change it. */
  void (*obey)(const CracListen* plan);
  /* For the class library. The address is a struct sockaddr. */
  int (*bind)(int fd, const void* address, unsigned length);
  /* For the VM, once an image has been dumped: the clients that wait for that are let in. */
  void (*admit_clients)(void);
} CracNet;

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

/*
 * The symbols that one library looks up in another.
 */

/* In libcracnet, for the VM: a CracNet. */
#define CRAC_NET_SYMBOL "crac_net"
/* In libjli, for libjava: a char** with the arguments of the main class, which end with NULL. */
#define CRAC_ARGUMENTS_SYMBOL "JLI_CracArguments"
/* In the debugger's transport, for libjava: an int (int fd), which tells whether a socket is its own. */
#define CRAC_DEBUGGER_SYMBOL "socketTransport_ownsDescriptor"

/*
 * Commands.
 */

/* From jcrac build to the VM: it answers with the milliseconds that its compiler threads have computed for. */
#define CRAC_COMPILER_TIME_COMMAND "JDK.compiler_time"

/* What jcrac run gives the launcher as the main class, where the tool's own command is missing. */
#define CRAC_TOOL_MAIN "jcrac-run"
/* A tool's JVM leaves the descriptors below this to those who call it. */
#define CRAC_CALLERS_DESCRIPTORS 256
/* From the class library to jcrac cache, with a message on stdin: it sends the requests of CRaCWarmUp. */
#define CRAC_WARM_UP_VERB "warm-up"

/* The first argument of lib/cracengine. Unless noted, the second is a descriptor with a message. */
#define CRAC_COMMAND_CHECK           "check"            /* from the VM; may end with CRAC_STATUS_HELP */
#define CRAC_COMMAND_CPU_FEATURES    "cpu-features"     /* from the VM, with the flag's value */
#define CRAC_COMMAND_CHECKPOINT      "checkpoint"       /* from the VM */
#define CRAC_COMMAND_RESTORE         "restore"          /* from the launcher */
#define CRAC_COMMAND_RESTORE_FAILED  "restore-failed"   /* from the restorer, with its report before the descriptor */
#define CRAC_COMMAND_RESTORE_REFUSED "restore-refused"  /* from a restored VM */
#define CRAC_STATUS_HELP 2
/* From the class library, with a message on stdin. They print what the user is told, unless there is nothing to say. */
#define CRAC_COMMAND_CACHE_CLAIM     "cache-claim"      /* if this start may write an image, it sends a lock */
#define CRAC_COMMAND_CACHE_COMMIT    "cache-commit"     /* after that image, or with an objection */

/*
 * The helper in lib that talks to object stores. Its arguments are one of these, a URL, a timeout in seconds, and those noted.
 * For a fetch, its stdio is a socket. It sends a problem, or three descriptors: of the manifest, of the file of
 * a Download, and of its progress, which is empty if the file is complete.
 */
#define CRAC_STORE_PROGRAM "cracstore"
#define CRAC_STORE_FETCH   "fetch"      /* from the engine: the cache's limit in bytes, and perhaps its path */
#define CRAC_STORE_FETCH_UNSIGNED "fetch-unsigned"  /* the same for a restore that checks no signature */
#define CRAC_STORE_PUSH    "push"       /* from jcrac: a directory, and perhaps a secret key's file */
#define CRAC_STORE_CLAIM   "claim"      /* from the engine: the name of an object that only one caller can create */
#define CRAC_STORE_PULL    "pull"       /* from jcrac: a directory, and the files of the trusted public keys */

/* Tells a helper to end, and to leave nothing behind. */
#define CRAC_END_SIGNAL SIGUSR1

/*
 * Environment variables, for what has to pass through a program that takes no message.
 */

/* From the engine to the launcher and the VM: the command is run again, for a normal start. */
#define CRAC_FALLBACK_VARIABLE "JDK_CRAC_FALLBACK"
/* From the engine to the next engine, or with that variable to the VM: a descriptor with what it knows of a choice. */
#define CRAC_CHOICE_VARIABLE "JDK_CRAC_CHOICE"
/* From the user to the launcher: a directory with the images of tools. */
#define CRAC_TOOLS_VARIABLE "JDK_CRAC_TOOLS"
/* From jcrac, through a tool's command: its image, the secret key for that, and the file of the key PROOF. */
#define CRAC_TOOL_IMAGE_VARIABLE "JDK_CRAC_TOOL_IMAGE"
#define CRAC_TOOL_KEY_VARIABLE "JDK_CRAC_TOOL_KEY"
#define CRAC_TOOL_PROOF_VARIABLE "JDK_CRAC_TOOL_PROOF"
/* From the launcher to its descendants: the restore that they ignore if they inherit it in an option variable. */
#define CRAC_SERVED_VARIABLE "JDK_CRAC_RESTORED_FROM"
/* From the launcher to the VM: the value of -XX:CPUFeatures that the C library obeys. */
#define CRAC_CPU_VARIABLE "JDK_CRAC_CPU_FEATURES"
/* From jcrac to the engine: a descriptor with a message. */
#define CRAC_CALLER_VARIABLE "JDK_CRAC_CALLER"
/* From jcrac build to the JVMs of its command: the image directory. */
#define CRAC_BUILD_VARIABLE "JDK_CRAC_BUILD"
/* The same: the pid of a process that has the environment which jcrac was given. */
#define CRAC_BUILDER_VARIABLE "JDK_CRAC_BUILDER"
/* The same: how often a tool's main runs before its checkpoint. */
#define CRAC_RUNS_VARIABLE "JDK_CRAC_BUILD_RUNS"
/* The same: the value of the key METHOD. */
#define CRAC_METHOD_VARIABLE "JDK_CRAC_BUILD_METHOD"
/* From the engine, through CRIU, to itself as an action script: CRIU's descriptors of two pipes. */
#define CRAC_QUESTION_VARIABLE "JDK_CRAC_QUESTION"
#define CRAC_ANSWER_VARIABLE "JDK_CRAC_ANSWER"
/* How the user's variables start that are only for lib/cracstore, and reach no JVM. */
#define CRAC_STORE_VARIABLES "JDK_CRAC_STORE_"

/*
 * Files and their names.
 */

/* In the directory of the key UNDO: the paths that copies have changed, each after the name of the file that keeps it. */
#define CRAC_UNDO_JOURNAL "journal"
/* The metric in which a tool's image has the milliseconds of its first run. */
#define CRAC_COLD_RUN_METRIC "cold-run-ms"
/* How far after its family's byte a lease on a copy's own files locks. The two before are for the shared files. */
#define CRAC_OWN_LEASE_BYTE 2

/* In the JDK's lib. */
#define CRAC_ADAPTERS_JAR "crac-adapters.jar"

/* In the image directory. Entry-point scripts look for core*.img to learn whether there is an image. */
#define CRAC_MANIFEST_NAME "crac-manifest"
#define CRAC_SIGNPOST_NAME "core-crac.img"
/* In the image directory of a tool: the last name in its main class or jar, for a launcher that looks for it. */
#define CRAC_TOOL_FILE "crac-tool"
/* In the image directory, while the VM is held there. It takes a restore command. */
#define CRAC_RESUME_SOCKET "crac-resume"
/* In the directory where jcrac serve keeps its state. */
#define CRAC_SERVE_LOCK    "crac-serve.lock"
#define CRAC_PID_FILE      "pid"

/* How the name of any file starts that a copy's memory is mapped from. */
#define CRAC_PAGES_PREFIX "pages-"

#endif
