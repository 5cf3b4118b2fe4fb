/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <pwd.h>
#include <unistd.h>

#include "jni.h"
#include "jni_util.h"
#include "jdk_internal_crac_RestoredUser.h"

JNIEXPORT jstring JNICALL Java_jdk_internal_crac_RestoredUser_lookUp(JNIEnv* env, __attribute__((unused)) jclass cls,
                                                                     jboolean home) {
    struct passwd entry, *found;
    char texts[16384];
    getpwuid_r(getuid(), &entry, texts, sizeof(texts), &found);
    return found == NULL ? NULL : JNU_NewStringPlatform(env, home ? entry.pw_dir : entry.pw_name);
}
