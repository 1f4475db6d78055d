#include "engine/binding.h"
#include "modules/buffer/utf16.h"
#include "modules/path/algebra.h"
#include "modules/path/glob.h"

namespace spindle {
namespace {

using Text = PathAlgebra::Text;

Text normalize(bool windows, const Text& path) { return PathAlgebra(windows).normalize(path); }
Text join(bool windows, const std::vector<Text>& parts) { return PathAlgebra(windows).join(parts); }

Text resolve(bool windows, const std::vector<Text>& parts) {
  return PathAlgebra(windows).resolve(parts);
}

Text relative(bool windows, const Text& from, const Text& to) {
  return PathAlgebra(windows).relative(from, to);
}

constexpr js::Member kMembers[] = {
    js::function<&normalize>("normalize"),
    js::function<&join>("join"),
    js::function<&resolve>("resolve"),
    js::function<&relative>("relative"),
    js::function<&parse_glob>("parseGlob"),
    js::function<&matches_glob>("matchesGlob"),
    js::function<&matches_glob_segment>("matchesGlobSegment"),
};

}  // namespace

extern constexpr js::Module kPathBinding{"path", kMembers};

}  // namespace spindle
