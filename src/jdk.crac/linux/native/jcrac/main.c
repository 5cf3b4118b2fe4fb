/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac: looks at images and changes them. Its manual page has the details. */

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "cracimage.h"

#define BAD_USAGE   2
#define MAX_SECONDS 86400
#define MAX_RUNS    100

static const char HELP[] =
    "Usage: jcrac COMMAND [OPTIONS] IMAGE\n"
    "\n"
    "Works on the image directories of -XX:CRaCCheckpointTo.\n"
    "\n"
    "  build IMAGE --url URL... [--warm COMMAND] [--pack] -- COMMAND [ARGUMENTS]\n"
    "      Start a server, warm it up on the URLs, take its image, and prove that.\n"
    "      Also: --warm-seconds 60, --timeout 300, --compression lz4|zstd, --verbose.\n"
    "  build IMAGE --tool [--runs 1] [--pack] -- COMMAND [ARGUMENTS]\n"
    "      Run a command-line tool, and take its image where it would exit.\n"
    "  run IMAGE [ARGUMENTS]\n"
    "      Run the main method of such a tool afresh.\n"
    "  export IMAGE DIRECTORY [--include PATH]...\n"
    "      Write a container build context with the image and all that it needs.\n"
    "  inspect [--json] IMAGE\n"
    "      Show who made the image, what it needs, and what its size is made of.\n"
    "  verify IMAGE\n"
    "      Check every byte, and whether this host can restore it.\n"
    "  train IMAGE [JAVA-OPTIONS] -- COMMAND [ARGUMENTS]\n"
    "      Restore it, run the command, and store which pages were touched.\n"
    "      Later restores load those ahead.\n"
    "  pack [--compression lz4|zstd] [--chunk-size KIB] IMAGE\n"
    "      Compress it. The default is lz4.\n"
    "  unpack IMAGE\n"
    "      Undo pack.\n"
    "  cache list|clear [DIRECTORY]\n"
    "      Show or remove what restores of packed images have kept unpacked.\n"
    "  doctor [DIRECTORY]\n"
    "      Try a checkpoint and a restore there, and list the fast paths of this host.\n"
    "\n"
    "  -h, --help     Print this text.\n"
    "      --version  Print the version of the JDK.\n"
    "\n"
    "The status is 0 on success, 1 on failure, and 2 for a wrong command line.\n";

/* What a command takes beside its options. */
typedef enum {
    AN_IMAGE,
    MAYBE_A_DIRECTORY,
    A_VERB_AND_MAYBE_A_DIRECTORY,
    AN_IMAGE_AND_A_DIRECTORY,
    A_DIRECTORY_AND_A_COMMAND,
    AN_IMAGE_AND_ARGUMENTS,
    AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND
} Operands;

typedef struct {
    const char* name;
    bool (*run)(Image* image, const Request* request);
    const char* options;
    Operands operands;
} Command;

static const Command COMMANDS[] = {
    { "build",   build,   "uwWtTrpcsv", A_DIRECTORY_AND_A_COMMAND },
    { "run",     run,     "",           AN_IMAGE_AND_ARGUMENTS },
    { "export",  export,  "i",          AN_IMAGE_AND_A_DIRECTORY },
    { "inspect", inspect, "j",          AN_IMAGE },
    { "verify",  verify,  "",           AN_IMAGE },
    { "train",   train,   "",           AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND },
    { "pack",    pack,    "cs",         AN_IMAGE },
    { "unpack",  unpack,  "",           AN_IMAGE },
    { "cache",   cache,   "",           A_VERB_AND_MAYBE_A_DIRECTORY },
    { "doctor",  doctor,  "",           MAYBE_A_DIRECTORY },
};

static const struct option OPTIONS[] = {
    { "json", no_argument, NULL, 'j' },
    { "compression", required_argument, NULL, 'c' },
    { "chunk-size", required_argument, NULL, 's' },
    { "url", required_argument, NULL, 'u' },
    { "warm", required_argument, NULL, 'w' },
    { "warm-seconds", required_argument, NULL, 'W' },
    { "timeout", required_argument, NULL, 'T' },
    { "tool", no_argument, NULL, 't' },
    { "runs", required_argument, NULL, 'r' },
    { "pack", no_argument, NULL, 'p' },
    { "verbose", no_argument, NULL, 'v' },
    { "include", required_argument, NULL, 'i' },
    { "help", no_argument, NULL, 'h' },
    { NULL, 0, NULL, 0 },
};

_Noreturn static void print_and_exit(const char* text) {
    exit(fputs(text, stdout) < 0);
}

static bool parse_chunk_size(const char* text, Request* request) {
    char* end;
    unsigned long kib = strtoul(text, &end, 10);
    request->chunk_size = (uint32_t) (kib << 10);
    return (*end == '\0' && kib <= PACKED_MAX_CHUNK && packed_is_chunk_size(request->chunk_size))
        || problem("the chunk size is a power of two from %d to %d, in KiB, not '%s'",
                   PACKED_MIN_CHUNK >> 10, PACKED_MAX_CHUNK >> 10, text);
}

static bool parse_number(const char* name, const char* text, int least, int most, int* number) {
    char* end;
    long value = strtol(text, &end, 10);
    *number = (int) value;
    return (end != text && *end == '\0' && value >= least && value <= most)
        || problem("--%s is a number from %d to %d, not '%s'", name, least, most, text);
}

static bool set_option(const struct option* option, const char* value, Request* request) {
    switch (option->val) {
        case 'c': return (request->pack = true) && codec_parse(value, &request->codec);
        case 's': return (request->pack = true) && parse_chunk_size(value, request);
        case 'u': return probe_parse(APPEND(request->probes, request->probe_count), value);
        case 'W': return parse_number(option->name, value, 0, MAX_SECONDS, &request->warm_seconds);
        case 'T': return parse_number(option->name, value, 1, MAX_SECONDS, &request->timeout_seconds);
        case 'r': return parse_number(option->name, value, 1, MAX_RUNS, &request->runs);
        case 'i': *APPEND(request->includes, request->include_count) = value; break;
        case 'w': request->warm = value; break;
        case 'j': request->json = true; break;
        case 't': request->tool = true; break;
        case 'p': request->pack = true; break;
        case 'v': request->verbose = true; break;
    }
    return true;
}

static bool parse_options(const Command* command, int argc, char** argv, Request* request) {
    /* What follows the image is then for java, or for the tool. */
    bool only_in_front = command->operands == AN_IMAGE_AND_ARGUMENTS || command->operands == AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND;
    for (int index, option; (option = getopt_long(argc, argv, only_in_front ? "+:h" : ":h", OPTIONS, &index)) != -1; ) {
        if (option == 'h') {
            print_and_exit(HELP);
        } else if (option == ':') {
            return problem("%s needs a value", argv[optind - 1]);
        } else if (option == '?') {
            return problem("%s has no option %s%s", command->name, optopt != 0 ? format_text("-%c", optopt) : argv[optind - 1],
                           command->run == build && request->command == NULL ? "; put -- before the command" : "");
        } else if (strchr(command->options, option) == NULL) {
            return problem("%s has no option --%s", command->name, OPTIONS[index].name);
        } else if (!set_option(&OPTIONS[index], optarg, request)) {
            return false;
        }
    }
    return true;
}

/* Ends the words at --, and returns the command that follows, or NULL. */
static char** split_off_command(char** words) {
    while (*words != NULL && strcmp(*words, "--") != 0) {
        words++;
    }
    if (words[0] == NULL || words[1] == NULL) {
        return NULL;
    }
    *words = NULL;
    return words + 1;
}

static bool check_build(char** more, Request* request) {
    /* --url may be followed by several. */
    for (; *more != NULL && request->probe_count > 0 && strstr(*more, "://") != NULL; more++) {
        if (!probe_parse(APPEND(request->probes, request->probe_count), *more)) {
            return false;
        }
    }
    if (request->command == NULL) {
        return problem("build needs a command after --, such as java -jar app.jar");
    } else if (*more != NULL) {
        return problem("build takes one directory, and not also '%s'; a --warm command needs quotes", *more);
    } else if (request->tool) {
        return (request->probe_count == 0 && request->warm == NULL) || problem("--tool goes with neither --url nor --warm");
    }
    return (request->probe_count > 0 || problem("build needs --url for a server, or --tool"))
        && (request->runs == 1 || problem("--runs needs --tool"));
}

static bool may_lack_directory(const Command* command) {
    return command->operands == MAYBE_A_DIRECTORY || command->operands == A_VERB_AND_MAYBE_A_DIRECTORY;
}

static bool parse_operands(const Command* command, char** operands, Image* image, Request* request) {
    if (command->operands == A_VERB_AND_MAYBE_A_DIRECTORY) {
        const char* verb = *operands != NULL ? *operands++ : "";
        if (!(request->clear = strcmp(verb, "clear") == 0) && strcmp(verb, "list") != 0) {
            return problem("%s needs list or clear", command->name);
        }
    }
    image->directory = *operands != NULL ? *operands++ : NULL;
    if ((image->directory == NULL || *image->directory == '\0') && !may_lack_directory(command)) {
        return problem("%s needs an image directory", command->name);
    }
    switch (command->operands) {
        case A_DIRECTORY_AND_A_COMMAND:
            return check_build(operands, request);
        case AN_IMAGE_AND_ARGUMENTS:
            request->command = operands;
            return true;
        case AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND:
            request->java_options = operands;
            return (request->command = split_off_command(operands)) != NULL
                || problem("train needs a command after --, such as curl http://localhost:8080/");
        case AN_IMAGE_AND_A_DIRECTORY:
            return ((request->destination = operands[0]) != NULL && *operands[0] != '\0' && operands[1] == NULL)
                || problem("%s takes an image and one directory", command->name);
        default:
            return *operands == NULL || problem("%s takes one directory, and not also '%s'", command->name, *operands);
    }
}

static bool parse(const Command* command, int argc, char** argv, Image* image, Request* request) {
    if (command->operands == A_DIRECTORY_AND_A_COMMAND && (request->command = split_off_command(argv)) != NULL) {
        argc = (int) (request->command - 1 - argv);
    }
    return parse_options(command, argc, argv, request) && parse_operands(command, argv + optind, image, request);
}

bool open_image(Image* image) {
    image->manifest = (Manifest) { 0 };
    return (image->generation = image_open(image->directory, &image->manifest)) >= 0
        && image_check_parts(image->generation, &image->manifest);
}

static const Command* find_command(const char* name) {
    for (size_t i = 0; i < COUNT(COMMANDS); i++) {
        if (strcmp(COMMANDS[i].name, name) == 0) {
            return &COMMANDS[i];
        }
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "-?") == 0 || strcmp(name, "help") == 0) {
        print_and_exit(HELP);
    } else if (strcmp(name, "--version") == 0) {
        print_and_exit(VERSION_STRING "\n");
    }
    problem("there is no command '%s'", name);
    return NULL;
}

int main(int argc, char** argv) {
    if (argc < 2) {
        fputs(HELP, stderr);
        return BAD_USAGE;
    }
    Image image = { 0 };
    Request request = { .codec = CODEC_LZ4, .warm_seconds = 60, .timeout_seconds = 300, .runs = 1 };
    const Command* command = find_command(argv[1]);
    if (command == NULL || !parse(command, argc - 1, argv + 1, &image, &request)) {
        fprintf(stderr, "jcrac: %s. See jcrac --help.\n", problem_text());
        return BAD_USAGE;
    }

    /* A size limit is an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    bool ok = may_lack_directory(command) || command->operands == A_DIRECTORY_AND_A_COMMAND || open_image(&image);
    if (!ok || !command->run(&image, &request)) {
        fflush(stdout);
        fprintf(stderr, "jcrac: %s: %s\n", image.directory != NULL ? image.directory : command->name, problem_text());
        return 1;
    }
    return fflush(stdout) != 0;
}
