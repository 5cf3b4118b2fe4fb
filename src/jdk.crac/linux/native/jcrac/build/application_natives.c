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
    application->jvm = server_jvm_find(port, &error);
    if (application->jvm < 0) {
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

static void start_copy(JNIEnv* env, jclass class) {
    SCOPED(Error) error = { 0 };
    if (!application_start_copy(application, true, &error)) {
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
        { "startCopy", "()V", start_copy },
    };
    application = given;
    return java_register(error, JAVA_PACKAGE "Application", methods, COUNT(methods));
}
