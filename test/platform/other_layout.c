/* SPDX-License-Identifier: GPL-2.0-only */

/* When preloaded, makes the C library describe its threads wrongly: 32 bits, once, at the offset 16. */
const unsigned _thread_db_pthread_tid[] = { 32, 1, 16 };
