#include "io/hot_files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>

#include "base/fd.h"

namespace spindle {
namespace {

constexpr size_t kLargest = size_t{64} * 1024;
constexpr size_t kMostEntries = 1024;
constexpr Nanos kTrustedFor = 1000 * kMillisecond;

// The toolchain's headers may predate openat2. A kernel that does just refuses it.
Fd open_cached(const std::string& path) {
  constexpr int kOpenat2 = 437;
  constexpr uint64_t kResolveCached = 0x20;
  const std::array<uint64_t, 3> how{O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0,
                                    kResolveCached};
  return Fd(static_cast<int>(::syscall(kOpenat2, AT_FDCWD, path.c_str(), how.data(), sizeof how)));
}

std::optional<Bytes> read_cached(const std::string& path, dev_t device) {
  const Fd fd = open_cached(path);
  struct stat about{};
  if (!fd || ::fstat(fd.get(), &about) != 0 || !S_ISREG(about.st_mode) || about.st_dev != device ||
      static_cast<size_t>(about.st_size) > kLargest) {
    return std::nullopt;
  }
  Result<Bytes> bytes = Bytes::allocate(about.st_size);
  if (!bytes) return std::nullopt;
  const iovec whole{bytes->data(), bytes->size()};
  if (::preadv2(fd.get(), &whole, 1, 0, RWF_NOWAIT) != about.st_size) return std::nullopt;
  return std::move(*bytes);
}

}  // namespace

std::optional<dev_t> HotFiles::assess(int fd, size_t size) {
  constexpr uint32_t kXfs = 0x58465342;
  constexpr std::array<uint32_t, 5> kLocal{EXT4_SUPER_MAGIC, kXfs, BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
                                           OVERLAYFS_SUPER_MAGIC};
  struct statfs system{};
  struct stat about{};
  if (size > kLargest || ::fstat(fd, &about) != 0 || !S_ISREG(about.st_mode) ||
      ::fstatfs(fd, &system) != 0 ||
      !std::ranges::contains(kLocal, static_cast<uint32_t>(system.f_type))) {
    return std::nullopt;
  }
  return about.st_dev;
}

void HotFiles::remember(const std::string& path, dev_t device, Nanos now) {
  if (entries_.size() >= kMostEntries) entries_.clear();
  Entry& entry = entries_[path];
  if (entry.expiry <= now) entry = {.device = device, .expiry = now + kTrustedFor};
}

bool HotFiles::knows(const std::string& path, Nanos now) const {
  const auto found = entries_.find(path);
  return found != entries_.end() && found->second.expiry > now;
}

std::optional<Bytes> HotFiles::try_read(const std::string& path, Nanos now) {
  const auto found = entries_.find(path);
  if (found == entries_.end()) return std::nullopt;
  Entry& entry = found->second;
  if (entry.has_failed || entry.expiry <= now) return std::nullopt;
  std::optional<Bytes> bytes = read_cached(path, entry.device);
  entry.has_failed = !bytes;
  return bytes;
}

}  // namespace spindle
