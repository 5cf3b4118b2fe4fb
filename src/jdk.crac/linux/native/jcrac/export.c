/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "children.h"
#include "commands.h"
#include "root_tree.h"

#define ROOT_NAME   "root"
/* It is there, and locked, until the context is complete. */
#define MARK_NAME   ".jcrac-export"
#define JVM_LIBRARY "/lib/server/libjvm.so"

/* No program needs these to run. */
static const char* const NOT_OF_A_RUNTIME[] = { "demo", "include", "jmods", "man", "lib/src.zip" };

static bool ends_with(const char* text, const char* end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static char* find_jdk(const Manifest* manifest) {
    for (const FileRecord* file = manifest->needs; file < manifest->needs + manifest->need_count; file++) {
        if (ends_with(file->path, JVM_LIBRARY)) {
            return format_text("%.*s", (int) (strlen(file->path) - strlen(JVM_LIBRARY)), file->path);
        }
    }
    return jdk_home();
}

/* The paths of a directory's entries whose names end so. */
static void list(const char* directory, const char* end, char*** paths, size_t* count) {
    struct dirent** entries;
    for (int i = scandir(directory, &entries, NULL, alphasort); i > 0; i--) {
        if (ends_with(entries[i - 1]->d_name, end)) {
            *APPEND(*paths, *count) = format_text("%s/%s", directory, entries[i - 1]->d_name);
        }
    }
}

/* Before 2.34, glibc loads these from beside itself when it first looks a name up. */
static bool add_library(RootTree* tree, char* path) {
    static const char* const NAME_SERVICES[] = { "libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2" };
    bool ok = root_tree_add(tree, path, false);
    const char* directory = ends_with(path, "/libc.so.6") ? dirname(path) : NULL;
    for (size_t i = 0; ok && directory != NULL && i < COUNT(NAME_SERVICES); i++) {
        ok = root_tree_add(tree, format_text("%s/%s", directory, NAME_SERVICES[i]), false);
    }
    return ok;
}

/* A copy may load any library of the JDK, so it gets all that the dynamic linker would look for. */
static bool add_runtime(RootTree* tree, const char* jdk) {
    for (size_t i = 0; i < COUNT(NOT_OF_A_RUNTIME); i++) {
        path_set_add(&tree->left_out, format_text("%s/%s", jdk, NOT_OF_A_RUNTIME[i]), 0);
    }
    char** command = NULL;
    size_t count = 0;
    *APPEND(command, count) = "ldd";
    *APPEND(command, count) = format_text("%s/bin/java", jdk);
    *APPEND(command, count) = format_text("%s/lib/cracengine", jdk);
    *APPEND(command, count) = format_text("%s/lib/criu", jdk);
    *APPEND(command, count) = format_text("%s" JVM_LIBRARY, jdk);
    list(format_text("%s/lib", jdk), ".so", &command, &count);
    *APPEND(command, count) = NULL;
    int answer = memfd_create("ldd", MFD_CLOEXEC), status;
    pid_t ldd = child_start(command, answer);
    bool ok = ldd > 0 && child_ended(ldd, true, &status) && root_tree_add(tree, jdk, true)
           && root_tree_add(tree, "/etc/ld.so.cache", false);
    FILE* lines = fdopen(answer, "r");
    rewind(lines);
    char* line = NULL;
    for (size_t capacity = 0; ok && getline(&line, &capacity, lines) > 0; ) {
        char *path = strchr(line, '/'), *end = strstr(line, " (0x");
        ok = path == NULL || end == NULL || add_library(tree, format_text("%.*s", (int) (end - path), path));
    }
    fclose(lines);
    return ok;
}

/* A class loader may open a jar only when it first needs it, and those lie with the others. */
static bool add_code(RootTree* tree, const FileRecord* files, size_t count, PathSet* searched) {
    bool ok = true;
    for (const FileRecord* file = files; ok && file < files + count; file++) {
        char *directory = dirname(format_text("%s", file->path)), **jars = NULL;
        size_t jar_count = 0;
        if (ends_with(file->path, ".jar") && path_set_find(searched, directory) < 0) {
            path_set_add(searched, directory, 0);
            list(directory, ".jar", &jars, &jar_count);
        }
        ok = root_tree_add(tree, file->path, false);
        for (size_t i = 0; ok && i < jar_count; i++) {
            ok = root_tree_add(tree, jars[i], false);
        }
    }
    return ok;
}

/* A journal passes for one too, and comes with its guard. */
static bool is_log(const char* recipe) {
    unsigned flags;
    return sscanf(recipe, "file %o", &flags) == 1 && (flags & O_APPEND);
}

/* A recipe ends with its path, if it has one. A log is created again, so its directory will do. */
static bool add_descriptor(RootTree* tree, const char* recipe) {
    char* path = format_text("%s", strchr(recipe, '/') ?: "/");
    return root_tree_add(tree, is_log(recipe) ? dirname(path) : path, false);
}

static bool add_application(RootTree* tree, const Manifest* manifest) {
    PathSet searched = { 0 };
    bool ok = root_tree_add(tree, "/tmp", false) && root_tree_add(tree, manifest->cwd ?: "/", false)
           && add_code(tree, manifest->needs, manifest->need_count, &searched)
           && add_code(tree, manifest->code, manifest->code_count, &searched);
    for (size_t i = 0; ok && i < manifest->class_path_count; i++) {
        /* By default the class path is the working directory, which may hold anything. */
        ok = root_tree_add(tree, manifest->class_path[i].target, strcmp(manifest->class_path[i].target, manifest->cwd) != 0);
    }
    for (size_t i = 0; ok && i < manifest->link_count; i++) {
        ok = root_tree_add(tree, manifest->links[i].path, false);
    }
    for (size_t i = 0; ok && i < manifest->opening_count; i++) {
        ok = root_tree_add(tree, manifest->openings[i].path, false);
    }
    for (size_t i = 0; ok && i < manifest->guard_count; i++) {
        ok = strcmp(manifest->guards[i].mode, GUARD_FREE) == 0 || root_tree_add(tree, manifest->guards[i].path, false);
    }
    for (size_t i = 0; ok && i < manifest->descriptor_count; i++) {
        ok = add_descriptor(tree, manifest->descriptors[i].recipe);
    }
    return ok;
}

/* Only the generation that is open: a checkpoint may publish another meanwhile. */
static bool add_image(RootTree* tree, const Image* image, const char* directory) {
    bool ok = root_tree_add(tree, format_text("%s/%s", directory, image->manifest.generation), true)
           && root_tree_add(tree, format_text("%s/" SIGNPOST_NAME, directory), false);
    char* path = format_text("%s%s/" MANIFEST_NAME, tree->path, directory);
    FILE* out = ok ? fopen(path, "we") : NULL;
    return ok && ((out != NULL && fputs(manifest_format(image_stored_manifest(&image->manifest)), out) >= 0 && fclose(out) == 0)
                  || system_problem("cannot write %s", path));
}

static bool write_recipe(const char* path, const Manifest* manifest, const char* jdk, const char* image, const char* key) {
    FILE* out = fopen(path, "wxe");
    if (out == NULL) {
        return system_problem("cannot write %s", path);
    }
    fprintf(out, "FROM scratch\nCOPY --chown=%1$u:%2$u " ROOT_NAME "/ /\nUSER %1$u:%2$u\n", getuid(), getgid());
    for (const Listener* each = manifest->listeners; each < manifest->listeners + manifest->listener_count; each++) {
        if (!each->chosen) {
            fprintf(out, "EXPOSE %" PRIu64 "/%s\n", each->port, each->kind);
        }
    }
    if (manifest->tool != NULL) {
        fprintf(out, "ENTRYPOINT [%s, \"run\", %s%s]\n", json_quoted(format_text("%s/bin/jcrac", jdk)),
                key != NULL ? format_text("\"--key\", %s, ", json_quoted(key)) : "", json_quoted(image));
    } else {
        fprintf(out, "ENTRYPOINT [%s, %s%s]\n", json_quoted(format_text("%s/bin/java", jdk)),
                key != NULL ? format_text("%s, ", json_quoted(key_option(key))) : "",
                json_quoted(format_text("-XX:CRaCRestoreFrom=%s", image)));
    }
    return fclose(out) == 0 || system_problem("cannot write %s", path);
}

static bool is_empty(const char* path, int others) {
    struct dirent** entries;
    int count = scandir(path, &entries, NULL, NULL);
    if (count < 0) {
        return system_problem("cannot list %s", path);
    }
    return count <= 2 + others || problem("%s is not empty", path);
}

/* It may hold what an export that was interrupted has left. */
static bool take_directory(const char* path) {
    const char* mark = format_text("%s/" MARK_NAME, path);
    if (!image_make_directory(path)) {
        return problem("%s: %s", path, problem_text());
    } else if (access(mark, F_OK) != 0 && !is_empty(path, 0)) {
        return false;
    }
    int fd = open(mark, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0) {
        return system_problem("cannot write to %s", path);
    } else if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return problem("another export is writing to %s", path);
    }
    const char* const own[] = { "Containerfile", "Dockerfile", ROOT_NAME };
    for (size_t i = 0; i < COUNT(own); i++) {
        remove_tree(format_text("%s/%s", path, own[i]));
    }
    return is_empty(path, 1);
}

static bool is_code(const char* path, const char* jdk) {
    char magic[SELFMAG] = "";
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_program = read_at(fd, magic, SELFMAG, 0) && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(fd);
    return is_program || ends_with(path, ".jar") || ends_with(path, ".war") || ends_with(path, ".ear")
        || ends_with(path, ".class") || ends_with(path, ".jsa") || ends_with(path, ".aot")
        || strstr(path, format_text("%s/", jdk)) == path || strstr(path, "/usr/lib") == path;
}

static void withhold(RootTree* tree, const PathSet* included, const char* path, const char* jdk) {
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode) && strstr(path, "/proc/") != path;
    if (is_file && !is_code(path, jdk) && path_set_find_above(included, path) < 0 && path_set_find(&tree->left_out, path) < 0) {
        path_set_add(&tree->left_out, path, 0);
        printf("%s is left out, since it would not be encrypted. Mount it there, or give it with --include.\n", path);
    }
}

typedef struct {
    RootTree* tree;
    const PathSet* included;
    const char* jdk;
} Withholding;

static WalkStep withhold_below(const char* path, const struct stat* status, int depth, void* context) {
    const Withholding* all = context;
    withhold(all->tree, all->included, realpath(path, NULL) ?: path, all->jdk);
    return WALK_ON;
}

/* Beside a sealed image, only code is copied unasked. */
static void withhold_data(RootTree* tree, const Manifest* manifest, const Request* request, const char* jdk) {
    PathSet included = { 0 };
    for (size_t i = 0; i < request->include_count; i++) {
        path_set_add(&included, realpath(request->includes[i], NULL), 0);
    }
    for (size_t i = 0; i < manifest->class_path_count; i++) {
        if (strcmp(manifest->class_path[i].target, manifest->cwd) != 0) {
            walk(manifest->class_path[i].target, withhold_below, &(Withholding) { tree, &included, jdk });
        }
    }
    for (size_t i = 0; i < manifest->need_count; i++) {
        withhold(tree, &included, manifest->needs[i].path, jdk);
    }
    for (size_t i = 0; i < manifest->opening_count; i++) {
        withhold(tree, &included, manifest->openings[i].path, jdk);
    }
    for (size_t i = 0; i < manifest->guard_count; i++) {
        if (strcmp(manifest->guards[i].mode, GUARD_FREE) != 0) {
            withhold(tree, &included, manifest->guards[i].path, jdk);
        }
    }
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        if (!is_log(manifest->descriptors[i].recipe)) {
            withhold(tree, &included, strchr(manifest->descriptors[i].recipe, '/') ?: "", jdk);
        }
    }
}

bool export(Image* image, const Request* request) {
    const Manifest* manifest = &image->manifest;
    for (size_t i = 0; i < request->include_count; i++) {
        if (access(request->includes[i], R_OK) != 0) {
            return system_problem("cannot include %s", request->includes[i]);
        }
    }
    if (!check_secrets(manifest, request) || !host_verify(image->generation, manifest, false)
            || !take_directory(request->destination)) {
        return false;
    }
    char *context = realpath(request->destination, NULL), *directory = realpath(image->directory, NULL), *jdk = find_jdk(manifest);
    RootTree tree = { .path = format_text("%s/" ROOT_NAME, context) };
    path_set_add(&tree.left_out, context, 0);
    /* A restore puts these back. */
    for (size_t i = 0; i < manifest->carried_count; i++) {
        if (!carried_is(&manifest->carried[i], "deleted")) {
            path_set_add(&tree.left_out, manifest->carried[i].path, 0);
        }
    }
    /* A directory that is copied whole may hold the key. */
    const char* key = image_was_sealed(manifest) ? realpath(request->key_file, NULL) : NULL;
    if (key != NULL) {
        path_set_add(&tree.left_out, key, 0);
        printf("The key is left out. Mount it at %s.\n", key);
        withhold_data(&tree, manifest, request, jdk);
    }
    bool ok = (mkdir(tree.path, 0755) == 0 || system_problem("cannot create %s", tree.path))
           && add_image(&tree, image, directory) && add_runtime(&tree, jdk) && add_application(&tree, manifest);
    path_set_add(&tree.left_out, directory, 0);
    for (size_t i = 0; ok && i < request->include_count; i++) {
        const char* path = request->includes[i];
        ok = root_tree_add(&tree, *path == '/' ? path : format_text("%s/%s", get_current_dir_name(), path), true);
    }
    /* It comes last, so that no tool builds a context that is incomplete. Docker knows only the second name. */
    if (!ok || !write_recipe(format_text("%s/Containerfile", context), manifest, jdk, directory, key)
            || !write_recipe(format_text("%s/Dockerfile", context), manifest, jdk, directory, key)) {
        return false;
    }
    unlink(format_text("%s/" MARK_NAME, context));
    for (const Listener* each = manifest->listeners; each < manifest->listeners + manifest->listener_count; each++) {
        if (!each->chosen && (strncmp(each->address, "127.", 4) == 0 || strcmp(each->address, "0:0:0:0:0:0:0:1") == 0)) {
            printf("Port %" PRIu64 " is on loopback. To reach it from outside, give the container "
                   "-XX:CRaCListen=%" PRIu64 "=0.0.0.0\n", each->port, each->asked);
        }
    }
    printf("Exported %s to %s: %.1f MiB. Files that it opens later need --include.\n",
           image->directory, request->destination, in_mib(tree.bytes));
    return true;
}
