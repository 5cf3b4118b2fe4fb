/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dlfcn.h>

#include "crac_protocol.h"
#include "jni.h"
#include "jni_util.h"
#include "jdk_internal_crac_Tool.h"

JNIEXPORT jstring JNICALL Java_jdk_internal_crac_Tool_firstRunArgument(JNIEnv* env, __attribute__((unused)) jclass cls,
                                                                       jint index) {
    char*** arguments = dlsym(RTLD_DEFAULT, CRAC_ARGUMENTS_SYMBOL);
    if (arguments == NULL || *arguments == NULL) {
        JNU_ThrowByName(env, "java/lang/UnsupportedOperationException",
                        "--tool needs a tool that the java launcher starts");
        return NULL;
    }
    return (*arguments)[index] == NULL ? NULL : JNU_NewStringPlatform(env, (*arguments)[index]);
}
