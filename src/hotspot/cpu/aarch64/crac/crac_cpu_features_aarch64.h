/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CPU_FEATURES_AARCH64_H
#define CRAC_CPU_FEATURES_AARCH64_H

/* There are two levels: generic, which is Armv8.0, and native. */
#define CRAC_CPU_ARCHITECTURE "aarch64"
#define CRAC_CPU_MACHINE      "aarch64"
#define CRAC_CPU_LEVEL_PREFIX "aarch64-v"
#define CRAC_CPU_LEVEL_NAMES  "generic"
#define CRAC_NATIVE_LEVEL     2
#define CRAC_CPU_ADVICE       ", or on the oldest kind that will restore it"

/* Only an addition asks for such a feature. HotSpot adds the length of vectors that it compiles for. */
#define CRAC_ON_REQUEST        3
#define CRAC_SVE_LENGTH_PREFIX "sve-"

/* No tunable hides a feature from glibc, libgcc or the code that a compiler adds to each function. */
#define CRAC_LIBC_TAKES_LIMITS(version) false
#define CRAC_LIBC_PREFERENCES(f)

/*
 * What code in an image may rely on. Each has
 *
 *   - the lowest level that has it,
 *   - its name in a manifest, and in HotSpot's CPU_FEATURE_FLAGS,
 *   - a word if native libraries use it too, whatever the level,
 *   - and the test for it, in the terms of the image library.
 *
 * libgcc reads the properties of the caches once, and flushes new code by them for ever.
 */
#define CRAC_CPU_FEATURES(f) \
  f(2, "aes",        "aes",        "",     CAPABILITY(AT_HWCAP, 3)) \
  f(2, "pmull",      "pmull",      "",     CAPABILITY(AT_HWCAP, 4)) \
  f(2, "sha1",       "sha1",       "",     CAPABILITY(AT_HWCAP, 5)) \
  f(2, "sha2",       "sha256",     "",     CAPABILITY(AT_HWCAP, 6)) \
  f(2, "crc32",      "crc32",      "",     CAPABILITY(AT_HWCAP, 7)) \
  f(2, "atomics",    "lse",        "libc", CAPABILITY(AT_HWCAP, 8)) \
  f(2, "fphp",       "fphp",       "",     CAPABILITY(AT_HWCAP, 9)) \
  f(2, "asimdhp",    "asimdhp",    "",     CAPABILITY(AT_HWCAP, 10)) \
  f(2, "dcpop",      "dcpop",      "",     CAPABILITY(AT_HWCAP, 16)) \
  f(2, "sha3",       "sha3",       "",     CAPABILITY(AT_HWCAP, 17)) \
  f(2, "sha512",     "sha512",     "",     CAPABILITY(AT_HWCAP, 21)) \
  f(2, "sve",        "sve",        "libc", CAPABILITY(AT_HWCAP, 22)) \
  f(2, "paca",       "paca",       "libc", CAPABILITY(AT_HWCAP, 30)) \
  f(2, "pacg",       "",           "libc", CAPABILITY(AT_HWCAP, 31)) \
  f(2, "sve2",       "sve2",       "",     CAPABILITY(AT_HWCAP2, 1)) \
  f(2, "svebitperm", "svebitperm", "",     CAPABILITY(AT_HWCAP2, 4)) \
  f(2, "sme",        "",           "libc", CAPABILITY(AT_HWCAP2, 23)) \
  f(2, "mops",       "",           "libc", CAPABILITY(AT_HWCAP2, 43)) \
  f(3, "sve-128",    "",           "",     has_sve_length(128)) \
  f(3, "sve-256",    "",           "",     has_sve_length(256)) \
  f(3, "sve-512",    "",           "",     has_sve_length(512)) \
  f(3, "sve-1024",   "",           "",     has_sve_length(1024)) \
  f(3, "sve-2048",   "",           "",     has_sve_length(2048)) \
  f(2, "idc",        "",           "libc", cache_type() >> 28 & 1) \
  f(2, "dic",        "",           "libc", cache_type() >> 29 & 1) \
  f(2, "line-32",    "",           "libc", shortest_cache_line() >= 32) \
  f(2, "line-64",    "",           "libc", shortest_cache_line() >= 64) \
  f(2, "line-128",   "",           "libc", shortest_cache_line() >= 128) \
  f(2, "line-256",   "",           "libc", shortest_cache_line() >= 256) \
  f(2, "zva-64",     "",           "libc", zeroed_block() == 64) \
  f(2, "zva-128",    "",           "libc", zeroed_block() == 128) \
  f(2, "zva-256",    "",           "libc", zeroed_block() == 256) \
  f(2, "zva-512",    "",           "libc", zeroed_block() == 512) \
  f(2, "va-42",      "",           "libc", address_bits() >= 42) \
  f(2, "va-47",      "",           "libc", address_bits() >= 47) \
  f(2, "va-48",      "",           "libc", address_bits() >= 48)

/* HotSpot's names for what every aarch64 has, and for what is no instruction. */
#define CRAC_CPU_BASELINE " fp asimd evtstrm a53mac "

#endif
