#include "base/process_memory.h"

#include <cstdlib>

#include "base/fd.h"
#include "base/whole_file.h"

namespace spindle {

ProcessMemory process_memory(pid_t process) {
  const std::string folder = process == 0 ? "self" : std::to_string(process);
  const std::string pages = read_whole_file("/proc/" + folder + "/statm").value_or("");
  char* rest = nullptr;
  const uint64_t mapped = std::strtoull(pages.c_str(), &rest, 10);
  return {mapped * getpagesize(), std::strtoull(rest, nullptr, 10) * getpagesize()};
}

}  // namespace spindle
