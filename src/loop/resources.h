#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/pinned.h"
#include "base/slots.h"

namespace spindle {

class Loop;

// Something open: a socket, a server, a port, a child.
class Resource : Pinned {
 public:
  virtual ~Resource() = default;

  // Gives up descriptors, timers and holds at once, and calls nobody back. It runs exactly once.
  // The object itself lives on until the end of the turn, since its own code may be on the stack.
  virtual void on_close() = 0;

  // Its name in `process.getActiveResourcesInfo()`, or empty while it does not hold the loop.
  virtual std::string_view active_name() const { return {}; }
};

// A checked index of a resource, which finds nothing once that is closed.
template <class T>
struct Lease {
  SlotId id;
};

// Owns what is open on one loop, so that something nobody references stays open.
class Resources : Pinned {
 public:
  explicit Resources(Loop& loop) : loop_(loop) {}

  template <class T>
  Lease<T> adopt(std::unique_ptr<T> resource) {
    return {open_.add(std::move(resource))};
  }

  template <class T>
  T* find(Lease<T> lease) {
    std::unique_ptr<Resource>* entry = open_.find(lease.id);
    return entry != nullptr ? static_cast<T*>(entry->get()) : nullptr;
  }

  // Does nothing if it is already closed.
  template <class T>
  void close(Lease<T> lease) {
    close(lease.id);
  }

  void close_all();
  std::vector<std::string_view> active_names();

 private:
  void close(SlotId id);

  Loop& loop_;
  Slots<std::unique_ptr<Resource>> open_;
};

}  // namespace spindle
