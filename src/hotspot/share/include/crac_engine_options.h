/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_ENGINE_OPTIONS_H
#define CRAC_ENGINE_OPTIONS_H

/* The syntax of -XX:CRaCEngineOptions: name or name=value, separated by commas or newlines. */

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define CRAC_ENGINE_OPTIONS "-XX:CRaCEngineOptions="

/* The options that HotSpot looks at. Each engine has its own full list. */
#define CRAC_OPTION_HELP            "help"
#define CRAC_OPTION_KEEP_PIDS       "keep_pids"
#define CRAC_OPTION_PAUSE           "pause"
#define CRAC_OPTION_TCP_ESTABLISHED "tcp_established"

typedef struct {
  const char* name;
  const char* value;  /* NULL without an equals sign */
  int name_length, value_length;
} CracOption;

/* Takes the next option off a list, which may be NULL. */
static inline bool crac_next_option(const char** rest, CracOption* option) {
  while (*rest != NULL && **rest != '\0') {
    const int length = (int) strcspn(*rest, ",\n");
    option->name = *rest;
    option->name_length = (int) strcspn(*rest, "=,\n");
    option->value = option->name_length < length ? *rest + option->name_length + 1 : NULL;
    option->value_length = option->value != NULL ? length - option->name_length - 1 : 0;
    *rest += length + ((*rest)[length] != '\0');
    if (option->name_length > 0) {
      return true;
    }
  }
  return false;
}

static inline bool crac_option_is(const CracOption* option, const char* name) {
  return (int) strlen(name) == option->name_length && strncmp(option->name, name, strlen(name)) == 0;
}

static inline bool crac_option_has_word(const CracOption* option, const char* word) {
  int i = 0;
  while (i < option->value_length && tolower((unsigned char) option->value[i]) == word[i]) {
    i++;
  }
  return i == option->value_length && word[i] == '\0';
}

/* 1 for no value or true, 0 for false, and -1 for anything else. */
static inline int crac_option_switch(const CracOption* option) {
  if (option->value == NULL || crac_option_has_word(option, "true")) {
    return 1;
  }
  return crac_option_has_word(option, "false") ? 0 : -1;
}

#endif
