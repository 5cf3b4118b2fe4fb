/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "crac_tools.h"

static jboolean is_image_of(const char* image, const char* what) {
    char path[PATH_MAX], name[PATH_MAX];
    int fd =
        snprintf(path, sizeof(path), "%s/" CRAC_TOOL_FILE, image) < PATH_MAX ? open(path, O_RDONLY | O_NONBLOCK) : -1;
    if (fd < 0) {
        return JNI_FALSE;
    }
    ssize_t length = read(fd, name, sizeof(name) - 1);
    close(fd);
    name[length > 0 ? length : 0] = '\0';
    const char* slash = strrchr(what, '/');
    return strcmp(name, slash != NULL ? slash + 1 : what) == 0;
}

JLI_List CracFindTools(const char* what) {
    JLI_List images = JLI_List_new(2);
    const char* only = secure_getenv(CRAC_TOOL_IMAGE_VARIABLE);
    if (only != NULL) {
        JLI_List_add(images, JLI_StringDup(only));
        return images;
    }
    const char* folder = secure_getenv(CRAC_TOOLS_VARIABLE);
    DIR* entries = folder != NULL ? opendir(folder) : NULL;
    if (entries == NULL) {
        return images;
    }
    for (const struct dirent* entry; (entry = readdir(entries)) != NULL;) {
        char image[PATH_MAX];
        if (entry->d_name[0] != '.' && snprintf(image, sizeof(image), "%s/%s", folder, entry->d_name) < PATH_MAX
            && is_image_of(image, what)) {
            JLI_List_add(images, JLI_StringDup(image));
        }
    }
    closedir(entries);
    return images;
}

void CracReserveDescriptors(void) {
    int fd;
    do {
        fd = open("/dev/null", O_RDONLY);
    } while (fd >= 0 && fd < CRAC_CALLERS_DESCRIPTORS);
    if (fd >= 0) {
        close(fd);
    }
}
