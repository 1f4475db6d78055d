#pragma once

#include <utility>

#include "base/result.h"

namespace spindle::io {

// Columns and rows.
Result<std::pair<int, int>> terminal_size(int fd);

// In raw mode input is not echoed, edited or turned into signals. A terminal that is still raw
// when the process exits is put back as it was found.
Result<void> set_terminal_raw(int fd, bool raw);

// Puts that terminal back now. Safe in a signal handler.
void restore_terminal();

}  // namespace spindle::io
