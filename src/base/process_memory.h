#pragma once

#include <sys/types.h>

#include <cstdint>

namespace spindle {

// In bytes. Both are zero for a process that has gone.
struct ProcessMemory {
  uint64_t mapped = 0;
  uint64_t resident = 0;
};

// Zero is this process.
ProcessMemory process_memory(pid_t process = 0);

}  // namespace spindle
