#include "engine/engine.h"

#include <v8-initialization.h>

#include <mutex>

#include "engine/binding_table.h"
#include "engine/platform.h"
#include "engine/units.h"

namespace spindle {
namespace {

const Engine* started_engine = nullptr;  // Written once, before any other thread exists.

// Ahead of the user's flags, which may undo them.
void set_default_flags() {
  static std::once_flag once;
  std::call_once(once, [] {
    // `v8.setFlagsFromString` changes flags later.
    v8::V8::SetFlagsFromString("--no-freeze-flags-after-init");
    // A thread that frees buffers fights the loop for malloc's lock: see bench/programs/files.cjs.
    v8::V8::SetFlagsFromString("--no-concurrent-array-buffer-sweeping");
    // That pass drops the check for interrupts from a loop that makes an `Array(1000)`, which could
    // then be neither named nor terminated.
    v8::V8::SetFlagsFromString("--no-turboshaft-loop-unrolling");
  });
}

}  // namespace

std::vector<std::string> Engine::set_flags(std::vector<std::string> flags) {
  set_default_flags();
  flags.insert(flags.begin(), "spindle");
  std::vector<char*> words;
  words.reserve(flags.size());
  for (std::string& flag : flags) words.push_back(flag.data());
  auto count = static_cast<int>(words.size());
  v8::V8::SetFlagsFromCommandLine(&count, words.data(), /*remove_flags=*/true);
  return {words.begin() + 1, words.begin() + count};
}

void Engine::start(Image image, Bindings bindings) {
  started_engine = new Engine(image, bindings);
  set_default_flags();
  v8::V8::InitializePlatform(&Platform::instance());
  v8::V8::Initialize();
}

const Engine& Engine::get() { return *started_engine; }

Engine::Engine(Image image, Bindings bindings) : image_(image), bindings_(bindings) {
  references_.push_back(reinterpret_cast<intptr_t>(&require_unit_callback));
  for (const js::Module* module : bindings) {
    for (const js::Member& member : module->members) {
      if (member.callback == nullptr) continue;
      references_.push_back(reinterpret_cast<intptr_t>(member.callback));
    }
  }
  references_.push_back(0);
}

}  // namespace spindle
