#include "base/source_mappings.h"
#include "engine/binding.h"

namespace spindle {
namespace {

class Mappings final : public js::Wrapped {
 public:
  static Mappings* create(Realm& realm) { return js::make<Mappings>(realm); }

  void add(std::string_view text, int line, int column, int source, int name) {
    mappings_.add(text, line, column, source, name);
  }

  // Generated line and column, source, original line and column, and name.
  std::optional<std::tuple<int, int, int, int, int, int>> find(int line, int column) const {
    const SourceMappings::Entry* entry = mappings_.find(line, column);
    if (entry == nullptr) return std::nullopt;
    return std::tuple(entry->generated.first, entry->generated.second, entry->source, entry->line,
                      entry->column, entry->name);
  }

 private:
  SourceMappings mappings_;
};

constexpr js::Member kMembers[] = {
    js::function<&Mappings::create>("createMappings"),
    js::type<Mappings>("Mappings"),
    js::method<&Mappings::add>("add"),
    js::method<&Mappings::find>("find"),
};

}  // namespace

extern constexpr js::Module kSourceMapBinding{"source_map", kMembers};

}  // namespace spindle
