#pragma once

#include <map>
#include <optional>

#include "base/source_mappings.h"
#include "monitor/frame.h"

namespace spindle::monitor {

// Moves frames to their original places without the help of the loop, which may be stuck.
class SourceMaps {
 public:
  // A frame with no map, or a broken one, stays as it is.
  void apply(Frame& frame);
  void apply(Stack& stack) {
    for (Frame& frame : stack) apply(frame);
  }

 private:
  struct Map {
    SourceMappings mappings;
    std::vector<std::string> sources;
  };
  static Map read(const std::string& script, const std::string& url);

  std::map<std::string, Map> by_script_;
};

}  // namespace spindle::monitor
