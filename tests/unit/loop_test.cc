#include "loop/loop.h"

#include <gtest/gtest.h>

#include <string>

namespace spindle {
namespace {

TEST(Loop, RunsItsPhasesInOrder) {
  const auto loop = Loop::create().value();
  std::string order;
  Timer timer(loop->timers(), [&] { order += "timers "; });
  loop->after_close([&] { order += "close"; });
  loop->mailbox()->post([&] { order += "poll "; });
  loop->before_poll([&] { order += "prepare "; });
  loop->defer([&] { order += "pending "; });
  timer.start_at(0);
  loop->run();
  EXPECT_EQ(order, "timers pending prepare poll close");
}

}  // namespace
}  // namespace spindle
