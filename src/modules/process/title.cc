#include "modules/process/title.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <mutex>

namespace spindle {
namespace {

std::mutex title_mutex;
std::span<char> title_space;

}  // namespace

void adopt_title_space(std::span<char*> arguments) {
  if (arguments.empty()) return;
  title_space = {arguments.front(), arguments.back() + std::strlen(arguments.back()) + 1};
}

std::string executable_path() {
  static const std::string& path = *new std::string([] {
    std::array<char, PATH_MAX> text{};
    const ssize_t size = ::readlink("/proc/self/exe", text.data(), text.size());
    return size > 0 ? std::string(text.data(), size) : process_title();
  }());
  return path;
}

std::string process_title() {
  const std::scoped_lock guard(title_mutex);
  return title_space.empty() ? "" : title_space.data();
}

void set_process_title(std::string_view title) {
  const std::scoped_lock guard(title_mutex);
  if (title_space.empty()) return;
  std::ranges::fill(title_space, '\0');
  title.copy(title_space.data(), title_space.size() - 1);
  prctl(PR_SET_NAME, title_space.data());
}

}  // namespace spindle
