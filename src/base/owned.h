#pragma once

#include <memory>

namespace spindle {

template <auto Release>
struct Releaser {
  void operator()(auto* object) const { Release(object); }
};

// An object of a C library, which that library's `Release` frees.
template <class T, auto Release>
using Owned = std::unique_ptr<T, Releaser<Release>>;

}  // namespace spindle
