/* SPDX-License-Identifier: GPL-2.0-only */

/* Two copies of this library run. The JVM loads one, and that loads the other by itself, as JNA does. */

#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <jni.h>

int bound_port(int asked) {
    struct sockaddr_in address = { AF_INET, htons((uint16_t) asked), { htonl(INADDR_LOOPBACK) }, { 0 } };
    socklen_t length = sizeof(address);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(fd, (void*) &address, length) != 0 || getsockname(fd, (void*) &address, &length) != 0) {
        abort();
    }
    close(fd);
    return ntohs(address.sin_port);
}

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* reserved) {
    int asked = atoi(getenv("PORT"));
    int (*other)(int) = (int (*)(int)) dlsym(dlopen(getenv("OTHER"), RTLD_NOW), "bound_port");
    /* Only the library's own scope has this symbol, so dlsym has to know its caller. */
    int (*own)(int) = (int (*)(int)) dlsym(RTLD_DEFAULT, "bound_port");
    printf("BOUND %d %d\n", own(asked), other(asked));
    fflush(stdout);
    return JNI_VERSION_1_8;
}
