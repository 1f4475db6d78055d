#include "engine/binding.h"
#include "io/accept_turns.h"

namespace spindle {
namespace {

// The script owns the descriptor.
Result<int> create_turn_table() { return io::AcceptTurns::create_table().transform(&Fd::release); }

constexpr js::Member kMembers[] = {js::function<&create_turn_table>("createTurnTable")};

}  // namespace

extern constexpr js::Module kClusterBinding{"cluster", kMembers};

}  // namespace spindle
