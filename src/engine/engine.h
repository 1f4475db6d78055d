#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "engine/image.h"

namespace spindle {
namespace js {
struct Module;
}

// What every realm of the process shares. It is started once, and never stopped.
class Engine {
 public:
  using Bindings = std::span<const js::Module* const>;

  // Applies V8 flags, before `start`. Returns those that V8 does not know.
  static std::vector<std::string> set_flags(std::vector<std::string> flags);
  static void start(Image image, Bindings bindings);
  static const Engine& get();

  const Image& image() const { return image_; }
  Bindings bindings() const { return bindings_; }
  // Every native function that a snapshot may refer to, ending in zero.
  const intptr_t* external_references() const { return references_.data(); }

  const Nanos started_at = monotonic_now();

 private:
  Engine(Image image, Bindings bindings);

  Image image_;
  Bindings bindings_;
  std::vector<intptr_t> references_;
};

// The tables of all `*_binding.cc` files. The build writes its definition.
Engine::Bindings all_bindings();

}  // namespace spindle
