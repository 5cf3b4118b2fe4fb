/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* libstdc++ asks this of glibc 2.32 and later. A JVM always has several threads. */
char __libc_single_threaded = 0;
