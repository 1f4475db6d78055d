// Status, permissions, times and names: the part of file_ops.h that moves no contents.
#include <fcntl.h>
#include <sys/statfs.h>

#include <climits>
#include <cmath>
#include <cstdio>

#include "io/file_ops.h"

namespace spindle::files {
namespace {

// Makes the call that suits `file`, and names a failure after it.
template <class ByPath, class ByFd>
Result<void> either(const PathOrFd& file, const char* path_call, ByPath by_path,
                    const char* fd_call, ByFd by_fd) {
  if (const int* fd = std::get_if<int>(&file)) {
    if (retry_interrupted([&] { return by_fd(*fd); }) != 0) return failed(fd_call);
  } else if (Path path = std::get<std::string>(file);
             retry_interrupted([&] { return by_path(path.c_str()); }) != 0) {
    return failed(path_call, path);
  }
  return {};
}

int link_flag(bool follow) { return follow ? 0 : AT_SYMLINK_NOFOLLOW; }

timespec to_timespec(double seconds) {
  if (std::isnan(seconds)) return {.tv_nsec = UTIME_OMIT};
  if (std::isinf(seconds)) return {.tv_nsec = UTIME_NOW};
  // A double holds today's date to a fraction of a microsecond: further digits are noise.
  const double whole = std::floor(std::fmax(std::fmin(seconds, 9e18), -9e18));
  const double micros = std::fmin(std::fmax(std::round((seconds - whole) * 1e6), 0), 999999);
  return {.tv_sec = static_cast<time_t>(whole), .tv_nsec = static_cast<int64_t>(micros) * 1000};
}

}  // namespace

std::unexpected<Error> failed(const char* syscall) { return fail(Error::file(errno, syscall)); }

std::unexpected<Error> failed(const char* syscall, Path path) {
  return fail(Error::file(errno, syscall, path));
}

std::unexpected<Error> failed(const char* syscall, Path path, Path dest) {
  return fail(Error::file(errno, syscall, path, dest));
}

Result<std::optional<Status>> status(const PathOrFd& file, bool follow, bool may_be_missing) {
  constexpr unsigned kWanted = STATX_BASIC_STATS | STATX_BTIME;
  Status found{};
  const Result<void> outcome = either(
      file, follow ? "stat" : "lstat",
      [&](const char* path) {
        return ::statx(AT_FDCWD, path, link_flag(follow), kWanted, &found.fields);
      },
      "fstat", [&](int fd) { return ::statx(fd, "", AT_EMPTY_PATH, kWanted, &found.fields); });
  if (outcome) return found;
  const int number = outcome.error().number();
  if (may_be_missing && (number == ENOENT || number == ENOTDIR)) return std::nullopt;
  return fail(outcome.error());
}

Result<FileSystemStatus> file_system_status(Path path) {
  struct statfs about{};
  if (::statfs(path.c_str(), &about) != 0) return failed("statfs", path);
  return FileSystemStatus{{static_cast<uint64_t>(about.f_type),
                           static_cast<uint64_t>(about.f_bsize),
                           static_cast<uint64_t>(about.f_frsize), about.f_blocks, about.f_bfree,
                           about.f_bavail, about.f_files, about.f_ffree}};
}

Result<void> access(Path path, int mode) {
  if (::access(path.c_str(), mode) != 0) return failed("access", path);
  return {};
}

Result<bool> exists(Path path) { return ::access(path.c_str(), F_OK) == 0; }

Result<void> change_mode(const PathOrFd& file, uint32_t mode) {
  return either(
      file, "chmod", [&](const char* path) { return ::chmod(path, mode); }, "fchmod",
      [&](int fd) { return ::fchmod(fd, mode); });
}

Result<void> change_owner(const PathOrFd& file, int64_t user, int64_t group, bool follow) {
  return either(
      file, follow ? "chown" : "lchown",
      [&](const char* path) { return ::fchownat(AT_FDCWD, path, user, group, link_flag(follow)); },
      "fchown", [&](int fd) { return ::fchown(fd, user, group); });
}

Result<void> change_times(const PathOrFd& file, double accessed, double modified, bool follow) {
  const timespec times[] = {to_timespec(accessed), to_timespec(modified)};
  return either(
      file, follow ? "utime" : "lutime",
      [&](const char* path) { return ::utimensat(AT_FDCWD, path, times, link_flag(follow)); },
      "futime", [&](int fd) { return ::futimens(fd, times); });
}

Result<void> truncate(const PathOrFd& file, int64_t length) {
  if (const auto* path = std::get_if<std::string>(&file)) {
    return open(*path, O_RDWR, 0).and_then([&](const Opened& opened) {
      return truncate(PathOrFd(opened.fd.get()), length);
    });
  }
  if (retry_interrupted([&] { return ::ftruncate(std::get<int>(file), length); }) == 0) return {};
  return failed("ftruncate");
}

Result<void> synchronize(int fd, bool data_only) {
  if (retry_interrupted([&] { return data_only ? ::fdatasync(fd) : ::fsync(fd); }) == 0) return {};
  return failed(data_only ? "fdatasync" : "fsync");
}

Result<void> rename(Path from, Path to) {
  if (::rename(from.c_str(), to.c_str()) != 0) return failed("rename", from, to);
  return {};
}

Result<void> link(Path existing, Path path) {
  if (::link(existing.c_str(), path.c_str()) != 0) return failed("link", existing, path);
  return {};
}

Result<void> symlink(Path target, Path path) {
  if (::symlink(target.c_str(), path.c_str()) != 0) return failed("symlink", target, path);
  return {};
}

Result<void> unlink(Path path) {
  if (::unlink(path.c_str()) != 0) return failed("unlink", path);
  return {};
}

Result<Name> read_link(Path path) {
  char target[PATH_MAX];
  const ssize_t length = ::readlink(path.c_str(), target, sizeof target);
  if (length < 0) return failed("readlink", path);
  return Name{std::string(target, length)};
}

Result<Name> real_path(Path path) {
  char resolved[PATH_MAX];
  if (::realpath(path.c_str(), resolved) == nullptr) return failed("realpath", path);
  return Name{resolved};
}

Result<Name> trace_real_path(Path path) {
  if (Result<Name> found = real_path(path)) return found;
  std::string reached;
  for (size_t start = 0; start < path.size();) {
    const size_t end = std::min(path.find('/', start + 1), path.size());
    reached.append(path, start, end - start);
    start = end;
    struct stat about{};
    if (::lstat(reached.c_str(), &about) != 0) return failed("lstat", reached);
    if (!S_ISLNK(about.st_mode)) continue;
    if (::stat(reached.c_str(), &about) != 0) return failed("stat", reached);
    // A link in /proc to a pipe or a socket works, yet has no real path. It is left as it is.
    if (Result<Name> found = real_path(reached)) reached = found->bytes == "/" ? "" : found->bytes;
  }
  return Name{reached};
}

}  // namespace spindle::files
