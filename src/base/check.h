#pragma once

#include <source_location>

namespace spindle {

[[noreturn]] void abort_on_broken_invariant(std::source_location where);

// Aborts when an invariant of ours is broken. Nothing a script or a peer sends may reach one.
inline void check(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    abort_on_broken_invariant(where);
  }
}

}  // namespace spindle
