/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CPU_FEATURES_X86_H
#define CRAC_CPU_FEATURES_X86_H

#include <gnu/libc-version.h>

/* The levels of the x86-64 psABI. The first is called generic, and native is above them all. */
#define CRAC_CPU_ARCHITECTURE "x86-64"
#define CRAC_CPU_MACHINE      "x86_64"
#define CRAC_CPU_LEVEL_PREFIX "x86-64-v"
#define CRAC_CPU_LEVEL_NAMES  "generic x86-64-v2 x86-64-v3 x86-64-v4"
#define CRAC_NATIVE_LEVEL     5
#define CRAC_CPU_ADVICE       ", or with -XX:CPUFeatures=x86-64-v2 or another level that both have"

/* Before this version the tunable has other names, and cannot hide XSAVE. */
#define CRAC_LIBC_TAKES_LIMITS(version) (strverscmp(version, "2.33") >= 0)

/* By these, glibc would still choose a function that needs a higher level. */
#define CRAC_LIBC_PREFERENCES(f) f(3, "AVX_Fast_Unaligned_Load") f(2, "Fast_Copy_Backward")

/*
 * The instruction set extensions that code in an image may use. Each has
 *
 *   - the lowest level that has it,
 *   - its name in a manifest, in HotSpot's CPU_FEATURE_FLAGS, and in the tunable glibc.cpu.hwcaps,
 *   - and the test for it, in the terms of the image library.
 *
 * No level has XSAVE, because the loader sizes that area for the CPU that it starts on.
 */
#define CRAC_CPU_FEATURES(f) \
  f(2, "sse3",            "sse3",              "",         KNOWN_TO_GCC("sse3")) \
  f(2, "ssse3",           "ssse3",             "SSSE3",    KNOWN_TO_GCC("ssse3")) \
  f(2, "sse4.1",          "sse4.1",            "SSE4_1",   KNOWN_TO_GCC("sse4.1")) \
  f(2, "sse4.2",          "sse4.2",            "SSE4_2",   KNOWN_TO_GCC("sse4.2")) \
  f(2, "popcnt",          "popcnt",            "POPCNT",   KNOWN_TO_GCC("popcnt")) \
  f(3, "avx",             "avx",               "AVX",      KNOWN_TO_GCC("avx")) \
  f(3, "avx2",            "avx2",              "AVX2",     KNOWN_TO_GCC("avx2")) \
  f(3, "bmi",             "bmi1",              "BMI1",     KNOWN_TO_GCC("bmi")) \
  f(3, "bmi2",            "bmi2",              "BMI2",     KNOWN_TO_GCC("bmi2")) \
  f(3, "f16c",            "f16c",              "",         KNOWN_TO_GCC("f16c")) \
  f(3, "fma",             "fma",               "FMA",      KNOWN_TO_GCC("fma")) \
  f(3, "lzcnt",           "lzcnt",             "LZCNT",    KNOWN_TO_GCC("lzcnt")) \
  f(3, "movbe",           "",                  "MOVBE",    KNOWN_TO_GCC("movbe")) \
  f(4, "avx512f",         "avx512f",           "AVX512F",  KNOWN_TO_GCC("avx512f")) \
  f(4, "avx512cd",        "avx512cd",          "AVX512CD", KNOWN_TO_GCC("avx512cd")) \
  f(4, "avx512dq",        "avx512dq",          "AVX512DQ", KNOWN_TO_GCC("avx512dq")) \
  f(4, "avx512bw",        "avx512bw",          "AVX512BW", KNOWN_TO_GCC("avx512bw")) \
  f(4, "avx512vl",        "avx512vl",          "AVX512VL", KNOWN_TO_GCC("avx512vl")) \
  f(5, "adx",             "adx",               "",         KNOWN_TO_GCC("adx")) \
  f(5, "aes",             "aes",               "",         KNOWN_TO_GCC("aes")) \
  f(5, "pclmul",          "clmul",             "",         KNOWN_TO_GCC("pclmul")) \
  f(5, "sha",             "sha",               "",         KNOWN_TO_GCC("sha")) \
  f(5, "gfni",            "gfni",              "",         KNOWN_TO_GCC("gfni")) \
  f(5, "vaes",            "avx512_vaes",       "",         KNOWN_TO_GCC("vaes")) \
  f(5, "vpclmulqdq",      "avx512_vpclmulqdq", "",         KNOWN_TO_GCC("vpclmulqdq")) \
  f(5, "fma4",            "",                  "FMA4",     KNOWN_TO_GCC("fma4")) \
  f(5, "avx512ifma",      "avx512_ifma",       "",         KNOWN_TO_GCC("avx512ifma")) \
  f(5, "avx512vbmi",      "avx512_vbmi",       "",         KNOWN_TO_GCC("avx512vbmi")) \
  f(5, "avx512vbmi2",     "avx512_vbmi2",      "",         KNOWN_TO_GCC("avx512vbmi2")) \
  f(5, "avx512vnni",      "avx512_vnni",       "",         KNOWN_TO_GCC("avx512vnni")) \
  f(5, "avx512bitalg",    "avx512_bitalg",     "",         KNOWN_TO_GCC("avx512bitalg")) \
  f(5, "avx512vpopcntdq", "avx512_vpopcntdq",  "",         KNOWN_TO_GCC("avx512vpopcntdq")) \
  f(5, "avx512fp16",      "avx512_fp16",       "",         KNOWN_TO_GCC("avx512fp16")) \
  f(5, "clflushopt",      "clflushopt",        "",         KNOWN_TO_GCC("clflushopt")) \
  f(5, "clwb",            "clwb",              "",         KNOWN_TO_GCC("clwb")) \
  f(5, "rdpid",           "rdpid",             "",         KNOWN_TO_GCC("rdpid")) \
  f(5, "rtm",             "rtm",               "RTM",      KNOWN_TO_GCC("rtm")) \
  f(5, "serialize",       "serialize",         "",         KNOWN_TO_GCC("serialize")) \
  f(5, "xsave",           "",                  "XSAVE",    KNOWN_TO_GCC("xsave")) \
  f(5, "xsavec",          "",                  "XSAVEC",   KNOWN_TO_GCC("xsavec")) \
  f(5, "prfchw",          "3dnowpref",         "",         KNOWN_TO_GCC("prfchw")) \
  f(5, "rdtscp",          "rdtscp",            "",         CPUID_BIT(0x80000001, 0, EDX, 27)) \
  f(5, "avx512pf",        "avx512pf",          "AVX512PF", KNOWN_TO_GCC("avx512f") && CPUID_BIT(7, 0, EBX, 26)) \
  f(5, "avx512er",        "avx512er",          "AVX512ER", KNOWN_TO_GCC("avx512f") && CPUID_BIT(7, 0, EBX, 27)) \
  f(5, "avxifma",         "avx_ifma",          "",         KNOWN_TO_GCC("avx2") && CPUID_BIT(7, 1, EAX, 23)) \
  f(5, "sha512",          "sha512",            "",         KNOWN_TO_GCC("avx") && CPUID_BIT(7, 1, EAX, 0)) \
  f(5, "avx10.1",         "avx10_1",           "",         AVX10_VERSION >= 1) \
  f(5, "avx10.2",         "avx10_2",           "",         AVX10_VERSION >= 2) \
  f(5, "apxf",            "apx_f",             "",         CPUID_BIT(7, 1, EDX, 21) && SAVED_BY_KERNEL(19))

/* HotSpot's names for what every x86-64 has, for what is no instruction, and for what only guides its tuning. */
#define CRAC_CPU_BASELINE " cx8 cmov fxsr mmx sse sse2 tsc clflush ht hv tscinvbit tscinv erms fsrm pku ospke cet_ibt cet_ss sse4a "

#endif
