#pragma once

#include "io/file_ops.h"

// Operations on directories and whole trees. Like those of file_ops.h, they may block.
namespace spindle::files {

// Node's UV_DIRENT_* numbers.
enum class EntryType : uint8_t {
  kUnknown,
  kFile,
  kDirectory,
  kLink,
  kFifo,
  kSocket,
  kChar,
  kBlock
};

struct Listing {
  Name folder;  // Relative to the directory that was asked for.
  std::vector<Name> names;
  std::string types;  // An EntryType for each name.

  EntryType type(size_t index) const { return static_cast<EntryType>(types[index]); }
};

std::string child_path(std::string_view folder, std::string_view name);

Result<Opened> open_directory(Path path);
// The next entries in the file system's own order; none at the end.
Result<Listing> read_directory(int fd);
// Sorted by name.
Result<Listing> list_directory(Path path);
// The directory itself and, if `recursive`, all below it, breadth first and through links.
Result<std::vector<Listing>> list_tree(Path path, bool recursive);

// With `recursive`, returns the first directory that had to be made.
Result<std::optional<Name>> make_directory(Path path, uint32_t mode, bool recursive);
Result<Name> make_temporary_directory(Path prefix);
Result<void> remove_directory(Path path);

struct RemoveOptions {
  bool recursive = false;
  bool force = false;
  uint32_t max_retries = 0;
  uint32_t retry_delay_ms = 0;
};

// Never follows a link. False, with nothing done, for a directory without `recursive`.
Result<bool> remove(Path path, const RemoveOptions& options);

}  // namespace spindle::files
