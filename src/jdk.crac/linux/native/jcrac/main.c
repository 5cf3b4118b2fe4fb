/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac: looks at images and changes them. Its manual page has the details. */

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "cracimage.h"

#define BAD_USAGE 2

static const char HELP[] =
    "Usage: jcrac COMMAND [OPTIONS] IMAGE\n"
    "\n"
    "Works on the image directories of -XX:CRaCCheckpointTo.\n"
    "\n"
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
    "  doctor [DIRECTORY]\n"
    "      Try a checkpoint and a restore there, and list the fast paths of this host.\n"
    "\n"
    "  -h, --help     Print this text.\n"
    "      --version  Print the version of the JDK.\n"
    "\n"
    "The status is 0 on success, 1 on failure, and 2 for a wrong command line.\n";

typedef struct {
    const char* name;
    bool (*run)(Image* image, const Request* request);
    const char* options;
} Command;

static const Command COMMANDS[] = {
    { "inspect", inspect, "j" }, { "verify", verify, "" }, { "train", train, "" },
    { "pack", pack, "cs" }, { "unpack", unpack, "" }, { "doctor", doctor, "" },
};

static const struct option OPTIONS[] = {
    { "json", no_argument, NULL, 'j' },
    { "compression", required_argument, NULL, 'c' },
    { "chunk-size", required_argument, NULL, 's' },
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

static bool parse_options(const Command* command, int argc, char** argv, Request* request) {
    /* What follows the image of a training is for java. */
    const char* letters = command->run == train ? "+:h" : ":h";
    for (int index, option; (option = getopt_long(argc, argv, letters, OPTIONS, &index)) != -1; ) {
        if (option == 'h') {
            print_and_exit(HELP);
        } else if (option == ':') {
            return problem("%s needs a value", argv[optind - 1]);
        } else if (option == '?') {
            return problem("%s has no option %s", command->name, optopt != 0 ? format_text("-%c", optopt) : argv[optind - 1]);
        } else if (strchr(command->options, option) == NULL) {
            return problem("%s has no option --%s", command->name, OPTIONS[index].name);
        } else if ((option == 'c' && !codec_parse(optarg, &request->codec))
                   || (option == 's' && !parse_chunk_size(optarg, request))) {
            return false;
        }
        request->json |= option == 'j';
    }
    return true;
}

static bool parse_operands(const Command* command, char** operands, Image* image, Request* request) {
    image->directory = *operands != NULL ? *operands++ : NULL;
    if (image->directory == NULL && command->run != doctor) {
        return problem("%s needs an image directory", command->name);
    }
    if (command->run != train) {
        return *operands == NULL || problem("%s takes one directory, and not also '%s'", command->name, *operands);
    }
    request->java_options = operands;
    while (*operands != NULL && strcmp(*operands, "--") != 0) {
        operands++;
    }
    if (operands[0] == NULL || operands[1] == NULL) {
        return problem("train needs a command after --, such as curl http://localhost:8080/");
    }
    *operands = NULL;
    request->command = operands + 1;
    return true;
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
    Request request = { .codec = CODEC_LZ4 };
    const Command* command = find_command(argv[1]);
    if (command == NULL || !parse_options(command, argc - 1, argv + 1, &request)
            || !parse_operands(command, argv + 1 + optind, &image, &request)) {
        fprintf(stderr, "jcrac: %s. See jcrac --help.\n", problem_text());
        return BAD_USAGE;
    }

    /* A size limit is an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    bool ok = command->run == doctor || ((image.generation = image_open(image.directory, &image.manifest)) >= 0
                                         && image_check_parts(image.generation, &image.manifest));
    if (!ok || !command->run(&image, &request)) {
        fflush(stdout);
        fprintf(stderr, "jcrac: %s: %s\n", image.directory, problem_text());
        return 1;
    }
    return fflush(stdout) != 0;
}
