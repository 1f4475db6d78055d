#pragma once

#include <fcntl.h>

#include "base/fd.h"

namespace spindle {

// Makes or replaces a file. Blocks.
inline Result<void> write_whole_file(const std::string& path, std::string_view text) {
  const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) return fail(Error::file(errno, "open", path));
  return write_fully(file.get(), text).transform_error([&](const Error& error) {
    return Error::file(error.number(), "write", path);
  });
}

}  // namespace spindle
