#include "engine/engine.h"
#include "engine/realm.h"

extern "C" const char spindle_image_begin[];
extern "C" const char spindle_image_end[];

int main() {
  using namespace spindle;
  static constexpr Export kStart{"#process/main", "start"};
  Engine::start(Image({spindle_image_begin, spindle_image_end}), all_bindings());
  return (*Realm::create({}))->run(kStart);
}
