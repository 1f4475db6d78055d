#pragma once

#include "io/file_ops.h"

namespace spindle::files {

struct CopyOptions {
  bool recursive = false;
  bool force = true;
  bool error_on_exist = false;
  // As in the asynchronous forms, a link to a directory cannot replace an equal one.
  bool is_strict = false;
  bool dereference = false;
  bool verbatim_symlinks = false;
  bool preserve_timestamps = false;
  int mode = 0;
  std::vector<std::string> skipped;  // Relative to the source.
};

// `fs.cp`. What it refuses to do is an error with one of Node's ERR_FS_* codes. Blocks.
Result<void> copy_tree(Path from, Path to, const CopyOptions& options);

}  // namespace spindle::files
