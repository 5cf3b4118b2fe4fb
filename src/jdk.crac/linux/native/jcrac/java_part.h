/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_JAVA_PART_H
#define JCRAC_JAVA_PART_H

#include <stdbool.h>
#include <stddef.h>

#include "jni.h"
#include "util/error.h"
#include "util/strings_list.h"

/*
 * The part of jcrac that is written in Java, in a JVM inside this process. Only a command that needs it starts it.
 * A string has one character for each byte, so paths and messages pass unchanged in any locale.
 */

#define JAVA_PACKAGE "jdk/crac/internal/jcrac/"
#define JAVA_STRING  "Ljava/lang/String;"

/* Call it once, on the main thread, and after the last fork that does not execute a program. */
bool java_start(Error* error);

bool java_register(Error* error, const char* class_name, const JNINativeMethod* methods, size_t count);

/* For the main thread. A Failure that the code throws becomes the error. */
jobject java_new(Error* error, const char* class_name, const char* signature, ...);
bool java_call(Error* error, jobject object, const char* name, const char* signature, ...);
/* For a method that takes nothing and throws nothing. */
int java_get_int(jobject object, const char* name);

/* These are for any thread. A text may be NULL. */
jstring java_string(const char* text);
jobjectArray java_strings(const Strings* texts);
char* java_text(jstring string);

/* In a native method: has it throw the error as a Failure. */
void java_throw(const Error* failure);

#endif
