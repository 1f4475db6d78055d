#pragma once

#include <deque>
#include <map>

#include "base/plain_text.h"
#include "monitor/settings.h"
#include "monitor/source_maps.h"
#include "monitor/stall.h"

namespace spindle::monitor {

// Prints the first stall at each place, counts its repeats, and remembers the latest stalls.
class StallLog {
 public:
  explicit StallLog(Settings::Log format) : format_(format) {}

  // `stall` is still going on. Its frames are mapped to their sources, and it gets its count.
  void begin(Stall& stall, bool prints);
  void end(const Stall& stall, bool prints);
  void report_sync_call(Sample call);

  // Adds the members "recent" and "sites".
  void describe(JsonObject& json) const;
  SourceMaps& source_maps() { return maps_; }

 private:
  struct Tally {
    Stall longest;
    uint64_t count = 0;
    Nanos total = 0;
  };

  Tally& tally_of(const Stall& stall);
  void print(const std::string& text, const std::string& json) const;

  Settings::Log format_;
  SourceMaps maps_;
  std::map<std::string, Tally> tallies_;
  std::deque<Stall> recent_;
};

}  // namespace spindle::monitor
