/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac: looks at images and changes them. Its manual page has the details. */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command_line.h"
#include "cracimage.h"

#define BAD_USAGE 2
#define STORE_TIMEOUT_SECONDS 30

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
    "  serve IMAGE [--idle 60] [--hibernate DIRECTORY | --stateless] [JAVA-OPTIONS]\n"
    "      Listen on its ports, and run a copy only while there is traffic.\n"
    "      Also: --copies 1, --close-silent SECONDS, --timeout 300.\n"
    "  clone PID [JAVA-OPTIONS]\n"
    "      Become a copy of a running JVM, which goes on.\n"
    "  export IMAGE DIRECTORY [--include PATH]... [--allow-secrets]\n"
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
    "  keygen NAME\n"
    "      Write a pair of keys: NAME.key, which is secret, and NAME.pub.\n"
    "  seal IMAGE --to PUBLIC_KEY...\n"
    "      Encrypt it. Then run, serve, export, inspect, verify and push take --key.\n"
    "  sign IMAGE --key SECRET_KEY\n"
    "      Sign it, for the engine option trust and for verify --trust PUBLIC_KEY.\n"
    "  push IMAGE s3://BUCKET/PREFIX [--allow-secrets]\n"
    "  pull URL IMAGE [--trust PUBLIC_KEY]...\n"
    "      Copy it to an object store, or from there. Also: --timeout 30.\n"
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
    { "build",      build,      "uwWtTrpcsv", A_DIRECTORY_AND_A_COMMAND,           ONLY_PLAIN },
    { "run",        run,        "k",          AN_IMAGE_AND_ARGUMENTS,              NEEDS_KEY },
    { "serve",      serve,      "IHCTkLQ",    AN_IMAGE_AND_JAVA_OPTIONS,           NEEDS_KEY },
    { "clone",      clone_jvm,  "",           A_PID_AND_JAVA_OPTIONS,              ONLY_PLAIN },
    { "export",     export,     "ikA",        AN_IMAGE_AND_A_DIRECTORY,            NEEDS_KEY },
    { "inspect",    inspect,    "jk",         AN_IMAGE,                            MAY_USE_KEY },
    { "verify",     verify,     "kU",         AN_IMAGE,                            MAY_USE_KEY },
    { "train",      train,      "",           AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND, ONLY_PLAIN },
    { "pack",       pack,       "cs",         AN_IMAGE,                            ONLY_PLAIN },
    { "unpack",     unpack,     "",           AN_IMAGE,                            ONLY_PLAIN },
    { "keygen",     keygen,     "",           A_NAME,                              ONLY_PLAIN },
    { "seal",       seal,       "o",          AN_IMAGE,                            ONLY_PLAIN },
    { "sign",       sign,       "k",          AN_IMAGE,                            AS_STORED },
    { "push",       push,       "kTA",        TWO_FILES,                           AS_STORED },
    { "pull",       pull,       "TU",         TWO_FILES,                           AS_STORED },
    { "cache",      cache,      "",           A_VERB_AND_MAYBE_A_DIRECTORY,        ONLY_PLAIN },
    { "doctor",     doctor,     "",           MAYBE_A_DIRECTORY,                   ONLY_PLAIN },
    { "vm pack",    vm_pack,    "csaP",       TWO_FILES,                           ONLY_PLAIN },
    { "vm unpack",  vm_unpack,  "",           TWO_FILES,                           ONLY_PLAIN },
    { "vm inspect", vm_inspect, "j",          A_FILE,                              ONLY_PLAIN },
    { "vm verify",  vm_verify,  "",           A_FILE,                              ONLY_PLAIN },
    { "vm serve",   vm_serve,   "SR",         A_FILE,                              ONLY_PLAIN },
    { "vm bench",   vm_bench,   "Sj",         A_FILE,                              ONLY_PLAIN },
};

_Noreturn static void print_and_exit(const char* text) {
    exit(fputs(text, stdout) < 0);
}

bool open_image(Image* image) {
    image->manifest = (Manifest) { 0 };
    return (image->generation = image_open(image->directory, &image->manifest)) >= 0
        && image_check_parts(image->generation, &image->manifest);
}

bool unlock_image(Image* image, const Request* request) {
    PublicKeys trusted = { 0 };
    for (size_t i = 0; i < request->public_key_count; i++) {
        if (!keys_add_public(&trusted, request->public_keys[i])) {
            return false;
        }
    }
    return (trusted.count == 0 || image_trust(image->generation, &image->manifest, &trusted))
        && (image->manifest.recipient_count == 0 || request->key_file == NULL || image_unseal(image->generation, &image->manifest, request->key_file));
}

char* key_option(const char* key_file) {
    return format_text("-XX:CRaCEngineOptions=key_file=%s", key_file);
}

static bool open_for(const Command* command, Image* image, const Request* request) {
    bool takes_key = command->sealed == NEEDS_KEY || command->sealed == MAY_USE_KEY;
    if (!open_image(image) || (takes_key && !unlock_image(image, request))) {
        return false;
    }
    /* serve may need its key for the state alone. */
    if (takes_key && command->run != serve && request->key_file != NULL && !image_was_sealed(&image->manifest)) {
        return problem("it is not sealed, and a key was given for it; seal it, or leave --key out");
    }
    return image->manifest.recipient_count == 0 || command->sealed >= MAY_USE_KEY
        || problem(command->sealed == NEEDS_KEY ? "it is sealed, so %s needs --key SECRET_KEY" : "it is sealed, and %s takes only an image that is not",
                   command->name);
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
    request.timeout_seconds = command != NULL && (command->run == push || command->run == pull) ? STORE_TIMEOUT_SECONDS : request.timeout_seconds;
    if (command == NULL || !command_line_parse(command, argc - words, argv + words, &image, &request)) {
        fprintf(stderr, "jcrac: %s. See jcrac --help.\n", problem_text());
        return BAD_USAGE;
    } else if (request.help) {
        print_and_exit(HELP);
    }

    /* A size limit is an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    bool ok = command->operands < AN_IMAGE || open_for(command, &image, &request);
    if (!ok || !command->run(&image, &request)) {
        fflush(stdout);
        fprintf(stderr, "jcrac: %s: %s\n", image.directory != NULL ? image.directory : command->name, problem_text());
        return 1;
    }
    return fflush(stdout) != 0;
}
