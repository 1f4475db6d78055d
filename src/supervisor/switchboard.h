#pragma once

#include <deque>
#include <list>

#include "supervisor/instance.h"

namespace spindle::supervisor {

using Instances = std::list<std::unique_ptr<Instance>>;

// Keeps an app's listening sockets, and passes connections from one instance to another. No byte of
// a request ever comes through here.
class Switchboard : Pinned {
 public:
  explicit Switchboard(const Instances& instances) : instances_(instances) {}
  ~Switchboard() { close_all(); }

  void on_message(Instance& from, monitor::Link::Verb verb, const std::string& socket, Fd attached);
  void forget(const Instance& ended);
  // Call it whenever an instance's health may have changed.
  void refresh();
  // Has the fullest instance give up connections, if it has far more than the emptiest.
  void balance();
  // Closes the sockets that no instance has or wants.
  void close_unused();
  // New connections are refused from now on, once the instances have let go too.
  void close_all();

 private:
  struct Socket {
    Fd fd;
    std::string path;  // Of a Unix socket's file.
    std::set<const Instance*> holders;
    // Until there is a descriptor: the first is binding it, and the rest wait.
    std::deque<Instance*> waiting;
  };

  using Connections = std::deque<std::pair<std::string, Fd>>;  // By their listening socket.

  void supply(const std::string& name, Socket& socket);
  Instance* best_for(const std::string& socket, const Instance* other_than) const;
  static void close(Socket& socket);

  const Instances& instances_;
  std::map<std::string, Socket> sockets_;
  // Those that nobody is fit to take just now.
  Connections parked_;
  // A copy of each that is on its way to an instance, in case that dies first.
  std::map<const Instance*, Connections> in_transit_;
};

}  // namespace spindle::supervisor
