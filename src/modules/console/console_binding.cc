#include <unistd.h>

#include "engine/binding.h"

namespace spindle {
namespace {

bool is_terminal(int fd) { return ::isatty(fd) == 1; }

constexpr js::Member kMembers[] = {js::function<&is_terminal>("isTerminal")};

}  // namespace

extern constexpr js::Module kConsoleBinding{"console", kMembers};

}  // namespace spindle
