/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CACHE_NOTES_H
#define CRAC_CACHE_NOTES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

/*
 * What a user's cache remembers, beside its entries. A note is a symbolic link, whose target is its text, so it is
 * read and replaced in one step. All of these take the cache's directory, and do nothing if that is -1.
 */

/* A note or an entry that has not been used for so long is removed. */
#define CACHE_EXPIRY_DAYS 7

/* Returns a new string, which is empty if there is no note. */
char* note_read(int cache, const char* subject);
bool note_write(int cache, const char* subject, const char* text);
void note_remove(int cache, const char* subject);

void note_touch(int cache, const char* subject);
/* Sets the time at which it was written or touched. Returns false if there is no note. */
bool note_time(int cache, const char* subject, struct timespec* time);
void notes_remove_older(int cache, time_t limit);

/* What is known of a file as it is now. The kernel moves its change time at each write, and no call sets that back. */
typedef enum { FILE_UNSEEN, FILE_WHOLE, FILE_DAMAGED } FileState;

/* The checksum is the one that the file should have. */
FileState note_recall_file(int cache, const char* subject, const struct stat* file, uint64_t checksum);
bool note_remember_file(int cache, const char* subject, const struct stat* file, uint64_t checksum, FileState state);

#endif
