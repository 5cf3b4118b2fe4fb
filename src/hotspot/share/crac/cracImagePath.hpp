// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACIMAGEPATH_HPP
#define SHARE_CRAC_CRACIMAGEPATH_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"

class outputStream;

// The directory that CRaCCheckpointTo names.
class CracImagePath : AllStatic {
  // The error that creating and filling the directory would meet. Cuts the path down to the culprit.
  static int find_obstacle(char* path);

public:
  // What the placeholders stand for. The times are seconds since 1970.
  struct Values {
    int pid;
    int number;
    int processors;
    size_t heap;
    jlong now, started, restored;
    const char* features;
    const char* uuid;
  };

  // Returns false at a placeholder that does not exist.
  static bool expand(const char* pattern, const Values& values, outputStream* path);
  // The pattern that stands for exactly this path.
  static void quote(const char* path, outputStream* pattern);

  // The directory for the next checkpoint.
  static void next(outputStream* path);

  // When that attempt will be repeated.
  static void give_back();

  // Whether only this copy's original has chosen the directory. It becomes its own when its restore command
  // names one, or when it has written an image there.
  static bool is_inherited();
  static void inherit();
  static void make_own();

  // At the start, and at each restore.
  static void note_start();

  static bool check_pattern(outputStream* error);

  // Whether an image could be written there, if there is one. Creates nothing.
  static bool check_writable(outputStream* error);
};

#endif // SHARE_CRAC_CRACIMAGEPATH_HPP
