#include "loop/loop.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <random>
#include <string>
#include <thread>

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

TEST(Loop, ATaskThatQueuesItselfLeavesRoomForTimers) {
  const auto loop = Loop::create().value();
  bool has_fired = false;
  Timer timer(loop->timers(), [&] { has_fired = true; });
  timer.start_after(kMillisecond);
  const std::function<void()> again = [&] {
    if (!has_fired) loop->defer(again);
  };
  again();
  loop->run();
  EXPECT_TRUE(has_fired);
}

TEST(TimerQueue, FiresByDeadlineAndThenInTheOrderSet) {
  std::mt19937 random(7);
  TimerQueue queue;
  std::vector<size_t> fired;
  std::vector<std::unique_ptr<Timer>> timers;
  for (size_t index = 0; index < 200; ++index)
    timers.push_back(std::make_unique<Timer>(queue, [&, index] { fired.push_back(index); }));

  std::vector<size_t> expected;
  for (int step = 0; step < 2000; ++step) {
    const size_t index = random() % timers.size();
    std::erase(expected, index);
    if (random() % 4 == 0) {
      timers[index]->stop();
    } else {
      timers[index]->start_at(static_cast<Nanos>(random() % 20));
      expected.push_back(index);
    }
  }
  std::ranges::stable_sort(expected, {}, [&](size_t index) { return timers[index]->deadline(); });
  queue.run_due(20);
  EXPECT_EQ(fired, expected);
}

TEST(Mailbox, DeliversEachSendersTasksOnceAndInOrder) {
  constexpr int kSenders = 4;
  constexpr int kEach = 5000;
  const auto loop = Loop::create().value();
  Hold hold(*loop, true);
  std::array<int, kSenders> received{};
  int total = 0;
  std::vector<std::jthread> senders;
  for (int& count : received) {
    senders.emplace_back([&] {
      for (int number = 0; number < kEach; ++number) {
        loop->mailbox()->post([&, number] {
          EXPECT_EQ(count++, number);
          hold.set(++total < kSenders * kEach);
        });
      }
    });
  }
  loop->run();
  EXPECT_EQ(total, kSenders * kEach);
}

TEST(ThreadPool, GrowsWhenItsThreadsAreStuck) {
  constexpr int kJobs = 40;
  const auto loop = Loop::create().value();
  const auto all_running = std::make_shared<std::latch>(kJobs);
  int done = 0;
  for (int job = 0; job < kJobs; ++job) {
    loop->offload(
        Work::kFile,
        [all_running] {
          all_running->arrive_and_wait();
          return 1;
        },
        [&](int one) { done += one; });
  }
  loop->run();
  EXPECT_EQ(done, kJobs);
}

TEST(ThreadPool, OneKindOfJobDoesNotWaitBehindAnother) {
  const auto loop = Loop::create().value();
  const auto compressed = std::make_shared<std::latch>(1);
  std::string order;
  for (int job = 0; job < 300; ++job) {
    loop->offload(
        Work::kKeyDerivation,
        [compressed] {
          compressed->wait();
          return 'k';
        },
        [&](char mark) { order += mark; });
  }
  loop->offload(
      Work::kCompression, [] { return 'c'; },
      [&](char mark) {
        order += mark;
        compressed->count_down();
      });
  loop->run();
  EXPECT_EQ(order, "c" + std::string(300, 'k'));
}

TEST(ThreadPool, AJobMayOutliveItsLoop) {
  const auto steps = std::make_shared<std::array<std::atomic_flag, 3>>();
  const auto reach = [steps](size_t step) {
    (*steps)[step].test_and_set();
    (*steps)[step].notify_all();
  };
  bool has_completed = false;
  auto loop = Loop::create().value();
  loop->offload(
      Work::kFile,
      [steps, reach] {
        reach(0);
        (*steps)[1].wait(false);
        reach(2);
        return true;
      },
      [&](bool outcome) { has_completed = outcome; });
  (*steps)[0].wait(false);
  loop.reset();
  reach(1);
  (*steps)[2].wait(false);
  EXPECT_FALSE(has_completed);
}

}  // namespace
}  // namespace spindle
