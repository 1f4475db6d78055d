#include "base/check.h"

#include <cstdio>
#include <cstdlib>

namespace spindle {

void abort_on_broken_invariant(std::source_location where) {
  std::fprintf(stderr, "spindle: internal check failed at %s:%u\n", where.file_name(),
               where.line());
  std::abort();
}

}  // namespace spindle
