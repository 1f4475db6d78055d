// Lets `Atomics.wait` spin before V8 parks the thread, as the mailbox does. A spinning thread
// counts as a waiter, so that a notification is neither lost nor miscounted.
#include <atomic>

#include "engine/binding.h"
#include "loop/spinner.h"

namespace spindle {
namespace {

// The address that each spinning thread waits on. A notifier clears the slot to wake it.
struct alignas(64) Slot {
  std::atomic<const void*> address = nullptr;
  std::atomic<bool> taken = false;
};
std::array<Slot, 8> slots;

int32_t* cell_at(ByteSpan cells, uint32_t index) {
  return index < cells.size() / sizeof(int32_t) ? reinterpret_cast<int32_t*>(cells.data()) + index
                                                : nullptr;
}

// Returns whether it was notified. If not, the caller goes on to a real wait.
bool spin_for_notification(Realm& realm, ByteSpan cells, uint32_t index, int32_t expected) {
  int32_t* cell = cell_at(cells, index);
  const auto slot =
      std::ranges::find_if(slots, [](Slot& free) { return !free.taken.exchange(true); });
  if (slot == slots.end()) return false;
  bool notified = false;
  if (cell != nullptr) {
    slot->address = cell;
    if (std::atomic_ref(*cell).load() == expected) {
      realm.state<Spinner>().spin_until([&] { return slot->address.load() == nullptr; });
    }
    notified = slot->address.exchange(nullptr) == nullptr;
  }
  slot->taken = false;
  return notified;
}

// Returns how many it woke.
uint32_t notify_spinners(ByteSpan cells, uint32_t index, double most) {
  const void* const cell = cell_at(cells, index);
  uint32_t woken = 0;
  for (Slot& slot : slots) {
    const void* expected = cell;
    if (cell != nullptr && woken + 1 <= most && slot.address.load() == cell &&
        slot.address.compare_exchange_strong(expected, nullptr)) {
      ++woken;
    }
  }
  return woken;
}

constexpr js::Member kMembers[] = {
    js::function<&spin_for_notification>("spinForNotification"),
    js::function<&notify_spinners>("notifySpinners"),
};

}  // namespace

extern constexpr js::Module kAtomicsBinding{"atomics", kMembers};

}  // namespace spindle
