/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dlfcn.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "java_part.h"
#include "jni.h"
#include "process/children.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define FAILURE JAVA_PACKAGE "Failure"

static JavaVM* vm;

static JNIEnv* environment(void) {
    JNIEnv* env = NULL;
    (*vm)->GetEnv(vm, (void**) &env, JNI_VERSION_21);
    return env;
}

typedef jint (*CreateJavaVM)(JavaVM** vm, void** env, void* arguments);

/* The options that the user's variables have are for the application. */
static jint create_without_users_options(CreateJavaVM create, JavaVMInitArgs* arguments) {
    const char* const names[] = { "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS" };
    char* values[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++) {
        values[i] = getenv(names[i]) != NULL ? copy_text(getenv(names[i])) : NULL;
        unsetenv(names[i]);
    }
    void* env;
    jint status = create(&vm, &env, arguments);
    /* The JVM has taken the user's. */
    setlocale(LC_ALL, "C");
    for (size_t i = 0; i < COUNT(names); i++) {
        if (values[i] != NULL) {
            setenv(names[i], values[i], true);
            free(values[i]);
        }
    }
    return status;
}

bool java_start(Error* error) {
    JavaVMOption options[] = {
        /* It is small, and leaves the cores to the application. */
        { "-XX:+UseSerialGC", NULL },
        { "-XX:TieredStopAtLevel=1", NULL },
        { "-Xms8m", NULL },
        { "-Xmx256m", NULL },
        /* The C code on this thread has large frames. */
        { "-Xss8m", NULL },
        /* It leaves signals, limits, /tmp and the output as they are. */
        { "-Xrs", NULL },
        { "-XX:-MaxFDLimit", NULL },
        { "-XX:-UsePerfData", NULL },
        { "-XX:+DisableAttachMechanism", NULL },
        { "-Xlog:disable", NULL },
    };
    children_keep_only_present_sockets();
    OWNED char* home = jdk_home();
    OWNED char* path = format_text("%s/lib/server/libjvm.so", home);
    void* library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    CreateJavaVM create = library != NULL ? (CreateJavaVM) dlsym(library, "JNI_CreateJavaVM") : NULL;
    if (create == NULL) {
        return fail(error, "cannot load the JVM: %s", dlerror());
    }
    JavaVMInitArgs arguments = { JNI_VERSION_21, COUNT(options), options, JNI_FALSE };
    if (create_without_users_options(create, &arguments) != JNI_OK) {
        return fail(error, "cannot start a JVM for its own work");
    }
    return true;
}

jstring java_string(const char* text) {
    if (text == NULL) {
        return NULL;
    }
    size_t length = strlen(text);
    OWNED jchar* characters = allocate(length * sizeof(jchar));
    for (size_t i = 0; i < length; i++) {
        characters[i] = (unsigned char) text[i];
    }
    JNIEnv* env = environment();
    return (*env)->NewString(env, characters, (jsize) length);
}

jobjectArray java_strings(const Strings* texts) {
    JNIEnv* env = environment();
    jobjectArray array =
        (*env)->NewObjectArray(env, (jsize) texts->count, (*env)->FindClass(env, "java/lang/String"), NULL);
    for (size_t i = 0; array != NULL && i < texts->count; i++) {
        (*env)->SetObjectArrayElement(env, array, (jsize) i, java_string(texts->items[i]));
    }
    return array;
}

char* java_text(jstring string) {
    JNIEnv* env = environment();
    size_t length = (size_t) (*env)->GetStringLength(env, string);
    OWNED jchar* characters = allocate(length * sizeof(jchar));
    (*env)->GetStringRegion(env, string, 0, (jsize) length, characters);
    char* text = allocate(length + 1);
    for (size_t i = 0; i < length; i++) {
        text[i] = (char) characters[i];
    }
    return text;
}

static bool is_instance(JNIEnv* env, jobject object, const char* class_name) {
    jclass class = (*env)->FindClass(env, class_name);
    return class != NULL && (*env)->IsInstanceOf(env, object, class);
}

static bool has_not_thrown(JNIEnv* env, Error* error) {
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    if (thrown == NULL) {
        return true;
    }
    (*env)->ExceptionClear(env);
    jmethodID to_string = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, thrown), "toString", "()" JAVA_STRING);
    OWNED char* text = java_text((*env)->CallObjectMethod(env, thrown, to_string));
    if (is_instance(env, thrown, FAILURE "$Usage")) {
        return fail_as(error, ERROR_USAGE, "%s", text);
    }
    return fail_as(error, is_instance(env, thrown, FAILURE "$Crash") ? ERROR_CRASHED : ERROR_REFUSED, "%s", text);
}

bool java_register(Error* error, const char* class_name, const JNINativeMethod* methods, size_t count) {
    JNIEnv* env = environment();
    jclass class = (*env)->FindClass(env, class_name);
    if (class != NULL) {
        (*env)->RegisterNatives(env, class, methods, (jint) count);
    }
    return has_not_thrown(env, error);
}

jobject java_new(Error* error, const char* class_name, const char* signature, ...) {
    JNIEnv* env = environment();
    jclass class = (*env)->FindClass(env, class_name);
    jmethodID constructor = class != NULL ? (*env)->GetMethodID(env, class, "<init>", signature) : NULL;
    jobject object = NULL;
    if (constructor != NULL) {
        va_list args;
        va_start(args, signature);
        object = (*env)->NewObjectV(env, class, constructor, args);
        va_end(args);
    }
    return has_not_thrown(env, error) ? object : NULL;
}

bool java_call(Error* error, jobject object, const char* name, const char* signature, ...) {
    JNIEnv* env = environment();
    jmethodID method = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, object), name, signature);
    if (method != NULL) {
        va_list args;
        va_start(args, signature);
        (*env)->CallVoidMethodV(env, object, method, args);
        va_end(args);
    }
    return has_not_thrown(env, error);
}

int java_get_int(jobject object, const char* name) {
    JNIEnv* env = environment();
    jclass class = (*env)->GetObjectClass(env, object);
    jmethodID method = (*env)->GetMethodID(env, class, name, "()I");
    (*env)->DeleteLocalRef(env, class);
    return (*env)->CallIntMethod(env, object, method);
}

void java_throw(const Error* failure) {
    JNIEnv* env = environment();
    jclass class = (*env)->FindClass(env, FAILURE);
    jmethodID constructor = (*env)->GetMethodID(env, class, "<init>", "(" JAVA_STRING ")V");
    (*env)->Throw(env, (*env)->NewObject(env, class, constructor, java_string(error_text(failure))));
}
