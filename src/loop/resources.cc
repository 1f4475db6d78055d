#include "loop/resources.h"

#include "loop/loop.h"

namespace spindle {

void Resources::close(SlotId id) {
  std::optional<std::unique_ptr<Resource>> resource = open_.take(id);
  if (!resource) return;
  (*resource)->on_close();
  loop_.after_close([closed = std::move(*resource)] {});
}

void Resources::close_all() {
  while (open_.size() > 0) {
    for (const SlotId id : open_.ids()) close(id);
  }
}

std::vector<std::string_view> Resources::active_names() {
  std::vector<std::string_view> names;
  for (const SlotId id : open_.ids()) {
    const std::string_view name = (*open_.find(id))->active_name();
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

}  // namespace spindle
