#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>

#include "monitor/frame.h"

namespace spindle::doctor {

// CPU profiles merged into one call tree. A frame's line is the one being run, so a function has a
// node for each line of its own. Its size depends on the program, not on how long it was recorded.
class Profile {
 public:
  struct Node {
    monitor::Frame frame;
    size_t parent = 0;
    std::vector<size_t> children;
    double self_seconds = 0;
    uint64_t hits = 0;
  };

  // `profile` is in the .cpuprofile format.
  void add(const nlohmann::json& profile);

  // Calls `visit` with the stack and the time of each place where some was spent.
  void for_each_stack(
      const std::function<void(const monitor::Stack&, double seconds)>& visit) const;
  std::string to_cpuprofile() const;
  // `{"name", "value" in milliseconds, "own", "children"}`, by function.
  std::string to_flame_graph() const;

 private:
  size_t child_of(size_t parent, const monitor::Frame& frame);

  std::vector<Node> nodes_{{.frame = {.function = "(root)"}}};
  std::map<std::pair<size_t, std::string>, size_t> by_place_;
  std::vector<std::pair<uint32_t, uint32_t>> timeline_;  // A node, and microseconds since the last.
};

}  // namespace spindle::doctor
