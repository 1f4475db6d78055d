#include "base/errno_names.h"
#include "engine/binding.h"

namespace spindle {
namespace {

int number_of(std::string_view code) {
  const auto found = std::ranges::find(errno_names(), code, &ErrnoName::name);
  return found != errno_names().end() ? found->number : -1;
}

// An Error only borrows the name of its call, so these convert it before they return.
using Made = js::Typed<"NativeError">;

Made system_error(Realm& realm, std::string_view code, const std::string& syscall) {
  return {js::to_js(realm, Error::system(number_of(code), syscall.c_str()))};
}

Made network_error(Realm& realm, std::string_view code, const std::string& syscall,
                   std::string_view address, int port) {
  return {js::to_js(realm, Error::network(number_of(code), syscall.c_str(), address, port))};
}

Made file_error(Realm& realm, std::string_view code, const std::string& syscall,
                const std::optional<std::string>& path, const std::optional<std::string>& dest) {
  const int number = number_of(code);
  if (!path) return {js::to_js(realm, Error::file(number, syscall.c_str()))};
  if (!dest) return {js::to_js(realm, Error::file(number, syscall.c_str(), *path))};
  return {js::to_js(realm, Error::file(number, syscall.c_str(), *path, *dest))};
}

// Rows of negative number, name and wording.
std::vector<std::tuple<int, std::string_view, std::string_view>> errno_table() {
  std::vector<std::tuple<int, std::string_view, std::string_view>> rows;
  for (const ErrnoName& known : errno_names()) {
    rows.emplace_back(-known.number, known.name, known.wording);
  }
  return rows;
}

constexpr js::Member kMembers[] = {
    js::function<&system_error>("systemError"),
    js::function<&network_error>("networkError"),
    js::function<&file_error>("fileError"),
    js::function<&errno_table>("errnoTable"),
};

}  // namespace

extern constexpr js::Module kErrorsBinding{"errors", kMembers};

}  // namespace spindle
