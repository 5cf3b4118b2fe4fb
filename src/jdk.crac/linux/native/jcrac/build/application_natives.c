/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>

#include "build/application.h"
#include "build/application_natives.h"
#include "crac_protocol.h"
#include "java_part.h"
#include "jni.h"
#include "process/attach.h"
#include "process/children.h"
#include "process/server_jvm.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

static Application* application;

static jboolean runs(JNIEnv* env, jclass class) {
    return application_runs(application);
}

static jint status(JNIEnv* env, jclass class) {
    return application->status;
}

static jstring describe_ports(JNIEnv* env, jclass class) {
    OWNED char* text = server_jvm_describe_ports();
    return java_string(text);
}

static void find_jvm(JNIEnv* env, jclass class, jint port) {
    SCOPED(Error) error = { 0 };
    if (!application_find_jvm(application, port, &error)) {
        java_throw(&error);
    }
}

static jlong compiler_millis(JNIEnv* env, jclass class) {
    SCOPED(Error) error = { 0 };
    OWNED char* answer = attach_execute(application->jvm, CRAC_COMPILER_TIME_COMMAND, &error);
    if (answer == NULL) {
        error_wrap(&error, "cannot ask the JVM: %s", error_text(&error));
        java_throw(&error);
        return 0;
    }
    return atoll(answer);
}

static jint start_warm_command(JNIEnv* env, jclass class) {
    SCOPED(Error) error = { 0 };
    OWNED char* script = format_text("exec </dev/null\n%s", application->options->warm);
    pid_t pid = child_start_kept((char*[]){ "/bin/sh", "-c", script, NULL }, application->log, &error);
    if (pid < 0) {
        java_throw(&error);
    }
    return pid;
}

static jint status_of(JNIEnv* env, jclass class, jint pid) {
    int status;
    return child_ended(pid, false, &status) ? status : -1;
}

static jintArray ports(JNIEnv* env, jclass class) {
    const Manifest* image = application->image;
    OWNED jint* numbers = NULL;
    size_t count = 0;
    for (const Listener* each = image->listeners; each < image->listeners + image->listener_count; each++) {
        if (!each->chosen) {
            *APPEND(numbers, count) = (jint) each->port;
            *APPEND(numbers, count) = (jint) each->asked;
        }
    }
    jintArray array = (*env)->NewIntArray(env, (jsize) count);
    if (array != NULL) {
        (*env)->SetIntArrayRegion(env, array, 0, (jsize) count, numbers);
    }
    return array;
}

static void give_input(JNIEnv* env, jclass class, jboolean is_open) {
    SCOPED(Error) error = { 0 };
    if (!application_give_input(application, is_open, &error)) {
        java_throw(&error);
    }
}

static jboolean had_builds_input(JNIEnv* env, jclass class) {
    return !application->has_other_input;
}

static jint start_copy(JNIEnv* env, jclass class, jstring moves, jboolean may_run) {
    SCOPED(Error) error = { 0 };
    OWNED char* text = java_text(moves);
    if (!application_start_copy(application, text, may_run, &error)) {
        java_throw(&error);
    }
    return application->child;
}

static void end_copies(JNIEnv* env, jclass class) {
    SCOPED(Error) error = { 0 };
    if (!application_end_copies(application, &error)) {
        java_throw(&error);
    }
}

bool application_natives_register(Application* given, Error* error) {
    const JNINativeMethod methods[] = {
        { "runs", "()Z", runs },
        { "status", "()I", status },
        { "describePorts", "()" JAVA_STRING, describe_ports },
        { "findJvm", "(I)V", find_jvm },
        { "compilerMillis", "()J", compiler_millis },
        { "startWarmCommand", "()I", start_warm_command },
        { "statusOf", "(I)I", status_of },
        { "ports", "()[I", ports },
        { "giveInput", "(Z)V", give_input },
        { "hadBuildsInput", "()Z", had_builds_input },
        { "startCopy", "(" JAVA_STRING "Z)I", start_copy },
        { "endCopies", "()V", end_copies },
    };
    application = given;
    return java_register(error, JAVA_PACKAGE "Application", methods, COUNT(methods));
}
