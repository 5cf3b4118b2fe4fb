// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACIMAGEPATH_HPP
#define SHARE_CRAC_CRACIMAGEPATH_HPP

#include "memory/allStatic.hpp"

class outputStream;

// The directory that CRaCCheckpointTo names.
class CracImagePath : AllStatic {
  // The error that creating and filling the directory would meet. Cuts the path down to the culprit.
  static int find_obstacle(char* path);

public:
  // What the placeholders stand for.
  struct Values {
    int pid;
    int number;
    const char* time;
    const char* uuid;
  };

  // Returns false at a placeholder that does not exist.
  static bool expand(const char* pattern, const Values& values, outputStream* path);

  // The directory for the next checkpoint.
  static void next(outputStream* path);

  // When that attempt will be repeated.
  static void give_back();

  // The directory that this JVM was restored from, or an empty string.
  static const char* origin();
  static void set_origin(const char* path);

  static bool check_pattern(outputStream* error);

  // Whether an image could be written there, if there is one. Creates nothing.
  static bool check_writable(outputStream* error);
};

#endif // SHARE_CRAC_CRACIMAGEPATH_HPP
