#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace spindle {

// Names an entry of `Slots`. It stays safe to use after the entry is gone; the default names none.
struct SlotId {
  uint32_t index = 0;
  uint32_t generation = 0;

  bool operator==(const SlotId&) const = default;
};

// A table whose entries are added, found and removed in constant time.
template <class T>
class Slots {
 public:
  SlotId add(T value) {
    if (free_.empty()) {
      free_.push_back(static_cast<uint32_t>(slots_.size()));
      slots_.emplace_back();
    }
    const uint32_t index = free_.back();
    free_.pop_back();
    slots_[index].value.emplace(std::move(value));
    return {.index = index, .generation = slots_[index].generation};
  }

  // The pointer is good until the next `add`.
  T* find(SlotId id) {
    if (id.index >= slots_.size()) return nullptr;
    Slot& slot = slots_[id.index];
    return slot.generation == id.generation && slot.value ? &*slot.value : nullptr;
  }

  std::optional<T> take(SlotId id) {
    if (find(id) == nullptr) return std::nullopt;
    Slot& slot = slots_[id.index];
    if (++slot.generation == 0) slot.generation = 1;
    free_.push_back(id.index);
    return std::exchange(slot.value, std::nullopt);
  }

  std::vector<SlotId> ids() const {
    std::vector<SlotId> live;
    for (uint32_t index = 0; index < slots_.size(); ++index) {
      if (slots_[index].value) live.push_back({index, slots_[index].generation});
    }
    return live;
  }

  size_t size() const { return slots_.size() - free_.size(); }

 private:
  struct Slot {
    std::optional<T> value;
    uint32_t generation = 1;
  };

  std::vector<Slot> slots_;
  std::vector<uint32_t> free_;
};

}  // namespace spindle
