// The system calls of two benchmarks with no runtime around them: what no runtime can beat on one
// thread. It prints each rate as bench/measure.cjs does.
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/clock.h"

namespace spindle {
namespace {

template <class Outcome>
Outcome must(Outcome outcome) {
  if (outcome >= 0) return outcome;
  std::perror("floors");
  std::quick_exit(1);
}

// `step` returns how many operations it has done.
template <class Step>
void measure(const char* name, Step step) {
  const Nanos began = monotonic_now();
  double count = 0;
  while (monotonic_now() - began < kSecond) count += step();
  std::printf("{\"name\":\"%s\",\"rate\":%f}\n", name, count / to_seconds(monotonic_now() - began));
}

void measure_echo() {
  constexpr int kConnections = 32;
  std::array<char, 64> message{};
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* name = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int listener = must(socket(AF_INET, SOCK_STREAM, 0));
  must(bind(listener, name, size));
  must(listen(listener, kConnections));
  must(getsockname(listener, name, &size));

  const int poller = must(epoll_create1(0));
  for (int made = 0; made < kConnections; ++made) {
    const int client = must(socket(AF_INET, SOCK_STREAM, 0));
    must(connect(client, name, size));
    for (const int end : {client, must(accept(listener, nullptr, nullptr))}) {
      epoll_event wanted{.events = EPOLLIN, .data = {.fd = end}};
      must(epoll_ctl(poller, EPOLL_CTL_ADD, end, &wanted));
    }
    must(send(client, message.data(), message.size(), 0));
  }
  measure("TCP echo, 32 connections: system calls alone", [&] {
    std::array<epoll_event, kConnections> events;
    const int ready = must(epoll_wait(poller, events.data(), kConnections, -1));
    for (int index = 0; index < ready; ++index) {
      const int end = events[index].data.fd;
      must(send(end, message.data(), must(recv(end, message.data(), message.size(), 0)), 0));
    }
    return ready / 2.0;
  });
}

void measure_reading() {
  std::array<char, 4096> contents{};
  char path[] = "/tmp/spindle-floor-XXXXXX";
  must(write(must(mkstemp(path)), contents.data(), contents.size()));
  measure("Reading a file of 4 KiB: system calls alone", [&] {
    struct stat status{};
    const int file = must(open(path, O_RDONLY));
    must(fstat(file, &status));
    must(read(file, contents.data(), contents.size()));
    must(close(file));
    return 1;
  });
  unlink(path);
}

}  // namespace
}  // namespace spindle

int main() {
  spindle::measure_echo();
  spindle::measure_reading();
}
