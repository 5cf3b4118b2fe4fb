// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracClock.hpp"
#include "crac/cracCpuFeatures.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracPauseEngine.hpp"
#include "runtime/vm_version.hpp"
#include "unittest.hpp"

#include <sys/socket.h>
#include <unistd.h>

TEST_VM(CracImagePath, expands_placeholders) {
  const CracImagePath::Values values = { 42, 7, "time", "uuid" };
  stringStream path;
  EXPECT_TRUE(CracImagePath::expand("a/%p-%g/%t%u%%p", values, &path));
  EXPECT_STREQ("a/42-7/timeuuid%p", path.base());
  EXPECT_FALSE(CracImagePath::expand("a%x", values, &path));
  EXPECT_FALSE(CracImagePath::expand("a%", values, &path));
}

TEST_VM(CracMessage, crosses_a_socket_whole) {
  int ends[2];
  ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  // The end of the message falls on each side of the end of a read.
  for (int length = 4070; length < 4100; length++) {
    CracMessage sent, received;
    sent.add("key=");
    sent.add("long=%*d", length, 1);
    sent.add("key=a=b");
    ASSERT_TRUE(sent.send(ends[0]));
    ASSERT_TRUE(received.receive(ends[1]));

    EXPECT_EQ((size_t)length, strlen(received.get("long")));
    EXPECT_STREQ("", received.next("key"));
    EXPECT_STREQ("a=b", received.next("key", received.next("key")));
    EXPECT_EQ(nullptr, received.next("ke"));
  }
  ASSERT_EQ(4, write(ends[0], "a=b", 4));
  close(ends[0]);
  CracMessage cut;
  EXPECT_FALSE(cut.receive(ends[1]));
  close(ends[1]);
}

TEST(CracClock, never_goes_back) {
  EXPECT_EQ(1000 + 30, 5 + CracClock::offset_after(1000, 30, 5));
  EXPECT_EQ(1000 + 30, 9000 + CracClock::offset_after(1000, 30, 9000));
  EXPECT_EQ(1000, 5 + CracClock::offset_after(1000, -30, 5));
}

TEST_VM(CracPauseEngine, parses_restore_arguments) {
  CracMessage message;
  stringStream error;
  EXPECT_TRUE(CracPauseEngine::parse_restore(" -Da='b c'  \"env=D=it's\" entropy=1", &message, &error));
  EXPECT_STREQ("-Da=b c", message.get("option"));
  EXPECT_STREQ("D=it's", message.get("env"));
  EXPECT_STREQ("1", message.get("entropy"));
  for (const char* bad : { "env=A", "env==b", "-Da='b", "outcome=exit" }) {
    EXPECT_FALSE(CracPauseEngine::parse_restore(bad, &message, &error)) << bad;
  }
}

// An image that uses a feature which the table lacks would pass the check of any CPU.
TEST(CracCpuFeatures, knows_all_that_hotspot_knows) {
#define EXPECT_KNOWN(id, name, bit) EXPECT_LT(CracCpuFeatures::level_of(name), (int)CracCpuFeatures::unknown) << name;
  CPU_FEATURE_FLAGS(EXPECT_KNOWN)
#undef EXPECT_KNOWN
  EXPECT_EQ((int)CracCpuFeatures::unknown, CracCpuFeatures::level_of("avx11"));
  EXPECT_EQ(3, CracCpuFeatures::level_of("vzeroupper"));
}
