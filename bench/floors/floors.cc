// The system calls of three benchmarks with no runtime around them: what no runtime can beat on one
// thread. It prints each rate as bench/measure.cjs does, or with an argument is a server.
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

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

struct Listener {
  Listener() {
    socklen_t size = sizeof address;
    must(bind(fd, name(), size));
    must(listen(fd, SOMAXCONN));
    must(getsockname(fd, name(), &size));
  }
  sockaddr* name() { return reinterpret_cast<sockaddr*>(&address); }

  const int fd = must(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

void watch(int poller, int fd) {
  epoll_event wanted{.events = EPOLLIN, .data = {.fd = fd}};
  must(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &wanted));
}

// Answers whatever it reads, with what bench/servers/http.cjs would say.
[[noreturn]] void serve() {
  constexpr std::string_view kResponse =
      "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT\r\n"
      "Connection: keep-alive\r\nKeep-Alive: timeout=5\r\nContent-Length: 13\r\n\r\nHello, world\n";
  const Listener listener;
  const int poller = must(epoll_create1(0));
  watch(poller, listener.fd);
  dprintf(STDOUT_FILENO, "%d\n", ntohs(listener.address.sin_port));
  std::array<epoll_event, 64> events;
  std::array<char, 4096> request;
  for (;;) {
    const int ready = must(epoll_wait(poller, events.data(), events.size(), -1));
    for (const epoll_event& event : std::span(events).first(ready)) {
      const int fd = event.data.fd;
      if (fd == listener.fd) {
        watch(poller, must(accept(fd, nullptr, nullptr)));
      } else if (recv(fd, request.data(), request.size(), 0) > 0) {
        send(fd, kResponse.data(), kResponse.size(), MSG_NOSIGNAL);
      } else {
        close(fd);
      }
    }
  }
}

void measure_echo() {
  constexpr int kConnections = 32;
  std::array<char, 64> message{};
  Listener listener;
  const int poller = must(epoll_create1(0));
  for (int made = 0; made < kConnections; ++made) {
    const int client = must(socket(AF_INET, SOCK_STREAM, 0));
    must(connect(client, listener.name(), sizeof listener.address));
    watch(poller, client);
    watch(poller, must(accept(listener.fd, nullptr, nullptr)));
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

int main(int count, char** /*arguments*/) {
  if (count > 1) spindle::serve();
  spindle::measure_echo();
  spindle::measure_reading();
}
