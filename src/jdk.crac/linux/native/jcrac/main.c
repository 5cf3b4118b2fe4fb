/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac: looks at images and changes them. Its manual page has the details. */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command_line.h"
#include "cracimage.h"

#define BAD_USAGE 2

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
    "  serve IMAGE [--idle 60] [--hibernate DIRECTORY | --copies 1] [JAVA-OPTIONS]\n"
    "      Listen on its ports, and run a copy only while there is traffic.\n"
    "      Also: --timeout 300.\n"
    "  clone PID [JAVA-OPTIONS]\n"
    "      Become a copy of a running JVM, which goes on.\n"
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
    "For the memory file of a microVM's snapshot:\n"
    "\n"
    "  vm pack [--parent PACKED] MEMORY PACKED\n"
    "      Compress it, or make a layer of a diff snapshot.\n"
    "      Also: --compression lz4|zstd, --chunk-size 8, --raw-above 87.\n"
    "  vm unpack PACKED MEMORY\n"
    "  vm inspect [--json] PACKED\n"
    "  vm verify PACKED\n"
    "  vm serve PACKED --socket PATH [--record[=10]]\n"
    "      Handle the page faults of Firecracker's clones.\n"
    "  vm bench [--socket PATH] [--json] PACKED\n"
    "      Replay the recorded faults, and print the rate and the latencies.\n"
    "\n"
    "  -h, --help     Print this text.\n"
    "      --version  Print the version of the JDK.\n"
    "\n"
    "The status is 0 on success, 1 on failure, and 2 for a wrong command line.\n";

static const Command COMMANDS[] = {
    { "build",      build,      "uwWtTrpcsv", A_DIRECTORY_AND_A_COMMAND },
    { "run",        run,        "",           AN_IMAGE_AND_ARGUMENTS },
    { "serve",      serve,      "IHCT",       AN_IMAGE_AND_JAVA_OPTIONS },
    { "clone",      clone_jvm,  "",           A_PID_AND_JAVA_OPTIONS },
    { "export",     export,     "i",          AN_IMAGE_AND_A_DIRECTORY },
    { "inspect",    inspect,    "j",          AN_IMAGE },
    { "verify",     verify,     "",           AN_IMAGE },
    { "train",      train,      "",           AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND },
    { "pack",       pack,       "cs",         AN_IMAGE },
    { "unpack",     unpack,     "",           AN_IMAGE },
    { "cache",      cache,      "",           A_VERB_AND_MAYBE_A_DIRECTORY },
    { "doctor",     doctor,     "",           MAYBE_A_DIRECTORY },
    { "vm pack",    vm_pack,    "csaP",       TWO_FILES },
    { "vm unpack",  vm_unpack,  "",           TWO_FILES },
    { "vm inspect", vm_inspect, "j",          A_FILE },
    { "vm verify",  vm_verify,  "",           A_FILE },
    { "vm serve",   vm_serve,   "SR",         A_FILE },
    { "vm bench",   vm_bench,   "Sj",         A_FILE },
};

_Noreturn static void print_and_exit(const char* text) {
    exit(fputs(text, stdout) < 0);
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
    problem(strcmp(name, "vm") == 0 ? "%s needs pack, unpack, inspect, verify, serve or bench" : "there is no command '%s'", name);
    return NULL;
}

int main(int argc, char** argv) {
    if (argc < 2) {
        fputs(HELP, stderr);
        return BAD_USAGE;
    }
    Image image = { 0 };
    Request request = { .codec = CODEC_LZ4, .warm_seconds = 60, .timeout_seconds = 300, .runs = 1,
                        .idle_millis = 60000, .copies = 1, .raw_above = PACKED_DEFAULT_RAW_ABOVE };
    int words = strcmp(argv[1], "vm") == 0 && argc > 2 ? 2 : 1;
    const Command* command = find_command(words == 2 && *argv[2] != '-' ? format_text("vm %s", argv[2]) : argv[words]);
    if (command == NULL || !command_line_parse(command, argc - words, argv + words, &image, &request)) {
        fprintf(stderr, "jcrac: %s. See jcrac --help.\n", problem_text());
        return BAD_USAGE;
    } else if (request.help) {
        print_and_exit(HELP);
    }

    /* A size limit is an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    bool ok = command->operands < AN_IMAGE || open_image(&image);
    if (!ok || !command->run(&image, &request)) {
        fflush(stdout);
        fprintf(stderr, "jcrac: %s: %s\n", image.directory != NULL ? image.directory : command->name, problem_text());
        return 1;
    }
    return fflush(stdout) != 0;
}
