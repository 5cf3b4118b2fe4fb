// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracClock.hpp"
#include "crac/cracCpu.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracPauseEngine.hpp"
#include "runtime/vm_version.hpp"
#include "unittest.hpp"

#include <sys/socket.h>
#include <unistd.h>

TEST_VM(CracImagePath, expands_placeholders) {
  const CracImagePath::Values values = { 42, 7, 2, 512 * M, 86400, 60, 3600, "features", "uuid" };
  stringStream path;
  EXPECT_TRUE(CracImagePath::expand("a/%p-%g/%t%u%%p %03g%3c %m %f %a %T %b %B %r %R", values, &path));
  EXPECT_STREQ("a/42-7/19700102T000000Zuuid%p 007  2 512M features x86-64 86400 19700101T000100Z 60 19700101T010000Z 3600",
               path.base());
  EXPECT_FALSE(CracImagePath::expand("a%x", values, &path));
  EXPECT_FALSE(CracImagePath::expand("a%", values, &path));
}

TEST_VM(CracMessage, crosses_a_socket_whole) {
  int ends[2];
  ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  // The end of the message falls on each side of the end of a read.
  for (int length = 4070; length < 4100; length++) {
    CracMessage sent, received;
    sent.add(CRAC_KEY_ARG, "");
    sent.add(CRAC_KEY_TEXT, "%*d", length, 1);
    sent.add(CRAC_KEY_ARG, "a=b");
    ASSERT_TRUE(sent.send(ends[0]));
    ASSERT_TRUE(received.receive(ends[1]));

    EXPECT_EQ((size_t)length, strlen(received.get(CRAC_KEY_TEXT)));
    EXPECT_STREQ("", received.next(CRAC_KEY_ARG));
    EXPECT_STREQ("a=b", received.next(CRAC_KEY_ARG, received.next(CRAC_KEY_ARG)));
    EXPECT_EQ(nullptr, received.next(CRAC_KEY_MAIN));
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
  EXPECT_STREQ("-Da=b c", message.get(CRAC_KEY_OPTION));
  EXPECT_STREQ("D=it's", message.get(CRAC_KEY_ENV));
  EXPECT_STREQ("1", message.get(CRAC_KEY_ENTROPY));
  for (const char* bad : { "env=A", "env==b", "-Da='b", "outcome=exit" }) {
    EXPECT_FALSE(CracPauseEngine::parse_restore(bad, &message, &error)) << bad;
  }
}

// An image that uses a feature which the table lacks would pass the check of any CPU.
TEST(CracCpu, knows_all_that_hotspot_knows) {
#define EXPECT_KNOWN(id, name, bit) EXPECT_LT(CracCpu::level_of(X86_ONLY(name) NOT_X86(#name)), (int)CracCpu::unknown) << #id;
  CPU_FEATURE_FLAGS(EXPECT_KNOWN)
#undef EXPECT_KNOWN
  EXPECT_EQ((int)CracCpu::unknown, CracCpu::level_of("avx11"));
  X86_ONLY(EXPECT_EQ(3, CracCpu::level_of("vzeroupper"));)
}
