/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "command_line.h"

#define MAX_SECONDS 86400
#define MAX_RUNS    100

#define RECORD_SECONDS "10"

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
    { "idle", required_argument, NULL, 'I' },
    { "hibernate", required_argument, NULL, 'H' },
    { "copies", required_argument, NULL, 'C' },
    { "stateless", no_argument, NULL, 'L' },
    { "close-silent", required_argument, NULL, 'Q' },
    { "allow-secrets", no_argument, NULL, 'A' },
    { "parent", required_argument, NULL, 'P' },
    { "raw-above", required_argument, NULL, 'a' },
    { "socket", required_argument, NULL, 'S' },
    { "record", optional_argument, NULL, 'R' },
    { "key", required_argument, NULL, 'k' },
    { "to", required_argument, NULL, 'o' },
    { "trust", required_argument, NULL, 'U' },
    { "help", no_argument, NULL, 'h' },
    { NULL, 0, NULL, 0 },
};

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

static bool parse_seconds(const char* name, const char* text, int* millis) {
    char* end;
    double seconds = strtod(text, &end);
    bool valid = *end == '\0' && seconds >= 0.001 && seconds <= MAX_SECONDS;
    *millis = valid ? (int) (seconds * 1000) : 0;
    return valid || problem("--%s is a number of seconds from 0.001 to %d, not '%s'", name, MAX_SECONDS, text);
}

static bool set_option(const struct option* option, const char* value, Request* request) {
    switch (option->val) {
        case 'c': return (request->pack = true) && codec_parse(value, &request->codec);
        case 's': return (request->pack = true) && parse_chunk_size(value, request);
        case 'u': return probe_parse(APPEND(request->probes, request->probe_count), value);
        case 'W': return parse_number(option->name, value, 0, MAX_SECONDS, &request->warm_seconds);
        case 'T': return parse_number(option->name, value, 1, MAX_SECONDS, &request->timeout_seconds);
        case 'r': return parse_number(option->name, value, 1, MAX_RUNS, &request->runs);
        case 'I': return parse_seconds(option->name, value, &request->idle_millis);
        case 'Q': return parse_seconds(option->name, value, &request->silent_millis);
        case 'C': return parse_number(option->name, value, 1, MAX_COPIES, &request->copies);
        case 'H': return *(request->hibernate = value) != '\0' || problem("--hibernate needs a directory");
        case 'a': return parse_number(option->name, value, 0, 100, &request->raw_above);
        case 'R': return parse_seconds(option->name, value != NULL ? value : RECORD_SECONDS, &request->record_millis);
        case 'S': return *(request->socket = value) != '\0' || problem("--socket needs a path");
        case 'P': request->parent = value; break;
        case 'o':
        case 'U': *APPEND(request->public_keys, request->public_key_count) = value; break;
        case 'k': request->key_file = value; break;
        case 'i': *APPEND(request->includes, request->include_count) = value; break;
        case 'w': request->warm = value; break;
        case 'L': request->stateless = true; break;
        case 'A': request->allow_secrets = true; break;
        case 'j': request->json = true; break;
        case 't': request->tool = true; break;
        case 'p': request->pack = true; break;
        case 'v': request->verbose = true; break;
    }
    return true;
}

static bool parse_options(const Command* command, int argc, char** argv, Request* request) {
    /* What follows the image is then for java, or for the tool. */
    bool only_in_front = command->operands == AN_IMAGE_AND_ARGUMENTS || command->operands == A_PID_AND_JAVA_OPTIONS
                      || command->operands == AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND;
    for (int index, option; (option = getopt_long(argc, argv, only_in_front ? "+:h" : ":h", OPTIONS, &index)) != -1; ) {
        if (option == 'h') {
            return request->help = true;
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

/* Takes the words for java out of the others: those with one dash, and all from -jar, -cp or -- on. Returns how many are left. */
static int split_off_java_options(char** words, Request* request) {
    size_t count = 0;
    int kept = 1;
    bool is_rest = false;
    for (char** word = words + 1; *word != NULL; word++) {
        if (!is_rest && strcmp(*word, "--") == 0) {
            is_rest = true;
        } else if ((is_rest |= strcmp(*word, "-jar") == 0 || strcmp(*word, "-cp") == 0)
                   || (**word == '-' && (*word)[1] != '\0' && strchr("-h0123456789", (*word)[1]) == NULL)) {
            *APPEND(request->java_options, count) = *word;
        } else {
            words[kept++] = *word;
        }
    }
    *APPEND(request->java_options, count) = words[kept] = NULL;
    return kept;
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
        return problem("%s needs %s", command->name, command->operands == A_PID_AND_JAVA_OPTIONS ? "a pid" : command->operands == A_NAME ? "a name"
                       : command->operands == TWO_FILES ? "two operands" : command->operands == A_FILE ? "a file" : "an image directory");
    }
    switch (command->operands) {
        case A_DIRECTORY_AND_A_COMMAND:
            return check_build(operands, request);
        case AN_IMAGE_AND_ARGUMENTS:
            request->command = operands;
            return true;
        case A_PID_AND_JAVA_OPTIONS:
            request->java_options = operands;
            return parse_number("", image->directory, 1, INT_MAX, &request->pid) || problem("'%s' is not a pid", image->directory);
        case AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND:
            request->java_options = operands;
            return (request->command = split_off_command(operands)) != NULL
                || problem("train needs a command after --, such as curl http://localhost:8080/");
        case A_NAME:
        case A_FILE:
            return *operands == NULL || problem("%s takes one operand, and not also '%s'", command->name, *operands);
        case TWO_FILES:
        case AN_IMAGE_AND_A_DIRECTORY:
            return ((request->destination = operands[0]) != NULL && *operands[0] != '\0' && operands[1] == NULL)
                || problem("%s takes %s", command->name, command->operands == TWO_FILES ? "two operands" : "an image and one directory");
        default:
            return *operands == NULL || problem("%s takes one directory, and not also '%s'", command->name, *operands);
    }
}

static bool check_options(const Command* command, const Request* request) {
    const char* missing = command->run == vm_serve && request->socket == NULL ? "--socket PATH"
                        : command->run == seal && request->public_key_count == 0 ? "--to PUBLIC_KEY"
                        : command->run == sign && request->key_file == NULL ? "--key SECRET_KEY" : NULL;
    if (missing != NULL) {
        return problem("%s needs %s", command->name, missing);
    } else if (request->hibernate != NULL && (request->copies > 1 || request->stateless)) {
        return problem("%s is for services without state, and --hibernate is not", request->stateless ? "--stateless" : "--copies");
    }
    return true;
}

bool command_line_parse(const Command* command, int argc, char** argv, Image* image, Request* request) {
    if (command->operands == A_DIRECTORY_AND_A_COMMAND && (request->command = split_off_command(argv)) != NULL) {
        argc = (int) (request->command - 1 - argv);
    } else if (command->operands == AN_IMAGE_AND_JAVA_OPTIONS) {
        argc = split_off_java_options(argv, request);
    }
    return parse_options(command, argc, argv, request)
        && (request->help || (parse_operands(command, argv + optind, image, request) && check_options(command, request)));
}
