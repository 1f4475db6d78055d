#pragma once

#include <cstdint>
#include <string>

// How a program under `--watch` tells its watcher of the files that it loads: a line of
// "VERSION PATH" for each, on a descriptor that the watcher gave it.
namespace spindle::source_report {

constexpr const char* kVariable = "SPINDLE_WATCHER_FD";

// Call it once, before any other thread exists. Without a watcher it does nothing.
void connect();
// Call it before reading the file. Any thread may.
void tell(const std::string& path);

// Changes whenever the file does. Zero if there is no such file.
int64_t version_of(const std::string& path);

}  // namespace spindle::source_report
