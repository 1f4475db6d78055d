#pragma once

#include <sys/stat.h>

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/bytes.h"
#include "base/fd.h"

// Operations on one file. Any of them may block, so they run on the pool, or for a `...Sync` call.
// Their errors name the call as Node does.
namespace spindle::files {

using Path = const std::string&;
using PathOrFd = std::variant<int, std::string>;
using Data = std::variant<SharedBytes, std::string>;

// A name as the file system has it, which need not be UTF-8.
struct Name {
  std::string bytes;
};

struct Opened {
  Fd fd;
};

struct Status {
  struct statx fields;
};

struct FileSystemStatus {
  std::array<uint64_t, 8> fields;  // type, bsize, frsize, blocks, bfree, bavail, files, ffree
};

// The failure of the call that has just set errno.
std::unexpected<Error> failed(const char* syscall);
std::unexpected<Error> failed(const char* syscall, Path path);
std::unexpected<Error> failed(const char* syscall, Path path, Path dest);

Result<Opened> open(Path path, int flags, uint32_t mode);
Result<void> close(int fd);

// A negative position means the file's own.
Result<size_t> read(int fd, const SharedBytes& into, size_t offset, size_t length,
                    int64_t position);
Result<size_t> write(int fd, const Data& data, size_t offset, size_t length, int64_t position);
Result<size_t> read_vector(int fd, const std::vector<SharedBytes>& into, int64_t position);
Result<size_t> write_vector(int fd, const std::vector<Data>& parts, int64_t position);

// From the current position to the end, whatever size the file claims. At most 2 GiB.
Result<Bytes> read_all(const PathOrFd& file, int flags);
Result<void> write_all(const PathOrFd& file, const Data& data, int flags, uint32_t mode,
                       bool flush);
enum CopyFlag : uint8_t { kCopyExclusive = 1, kCopyTryClone = 2, kCopyMustClone = 4 };
Result<void> copy(Path from, Path to, int flags);

// With `may_be_missing`, an absent file is no failure.
Result<std::optional<Status>> status(const PathOrFd& file, bool follow, bool may_be_missing);
Result<FileSystemStatus> file_system_status(Path path);
Result<void> access(Path path, int mode);
Result<bool> exists(Path path);

Result<void> change_mode(const PathOrFd& file, uint32_t mode);
Result<void> change_owner(const PathOrFd& file, int64_t user, int64_t group, bool follow);
// Times are in seconds.
Result<void> change_times(const PathOrFd& file, double accessed, double modified, bool follow);
Result<void> truncate(const PathOrFd& file, int64_t length);
Result<void> synchronize(int fd, bool data_only);

Result<void> rename(Path from, Path to);
Result<void> link(Path existing, Path path);
Result<void> symlink(Path target, Path path);
Result<void> unlink(Path path);
Result<Name> read_link(Path path);
Result<Name> real_path(Path path);
// Takes an absolute path. An error names the first part of it that cannot be followed.
Result<Name> trace_real_path(Path path);

}  // namespace spindle::files
