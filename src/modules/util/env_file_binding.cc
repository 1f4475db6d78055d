#include "engine/binding.h"
#include "modules/util/env_file.h"

namespace spindle {
namespace {

constexpr js::Member kMembers[] = {js::function<&parse_env_file>("parse")};

}  // namespace

extern constexpr js::Module kEnvFileBinding{"env_file", kMembers};

}  // namespace spindle
