#include "io/hand_off.h"

#include <gtest/gtest.h>
#include <sys/eventfd.h>

#include <thread>

namespace spindle::io {
namespace {

TEST(HandOffTable, TakesOnlyWhatIsOnOffer) {
  HandOffTable table;
  const Fd fd(eventfd(0, EFD_CLOEXEC));
  int told = 0;
  HandOffTable::Ticket ticket(table, fd.get(), "listener", [&] { ++told; });
  EXPECT_TRUE(table.take(1).empty());
  ticket.offer();
  EXPECT_TRUE(ticket.claim());
  EXPECT_TRUE(table.take(1).empty());

  ticket.offer();
  EXPECT_EQ(table.take(1).at(0).listener, "listener");
  ticket.offer();
  EXPECT_FALSE(ticket.claim());
  EXPECT_TRUE(table.take(1).empty());
  table.tell_taken();
  table.tell_taken();
  EXPECT_EQ(told, 1);
}

TEST(HandOffTable, ARacedConnectionGoesToExactlyOneSide) {
  HandOffTable table;
  const Fd fd(eventfd(0, EFD_CLOEXEC));
  size_t taken = 0;
  size_t lost = 0;
  {
    const std::jthread taker([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) taken += table.take(1).size();
    });
    while (lost < 20) {
      HandOffTable::Ticket ticket(table, fd.get(), "", [] {});
      ticket.offer();
      std::this_thread::yield();
      lost += ticket.claim() ? 0 : 1;
    }
  }
  EXPECT_EQ(taken, lost);
}

}  // namespace
}  // namespace spindle::io
