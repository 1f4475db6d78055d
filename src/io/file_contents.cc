// Reading, writing and copying: the part of file_ops.h that moves bytes.
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include <algorithm>
#include <climits>

#include "io/file_ops.h"

namespace spindle::files {
namespace {

constexpr size_t kLargestFile = INT32_MAX;
constexpr size_t kChunk = size_t{64} * 1024;

ByteView view_of(const Data& data) {
  const auto* shared = std::get_if<SharedBytes>(&data);
  return shared != nullptr ? shared->span() : as_bytes(std::get<std::string>(data));
}

iovec window(ByteView bytes, size_t offset = 0, size_t length = SIZE_MAX) {
  offset = std::min(offset, bytes.size());
  return {const_cast<uint8_t*>(bytes.data()) + offset, std::min(length, bytes.size() - offset)};
}

Result<size_t> read_into(int fd, std::span<const iovec> parts, int64_t position) {
  const int count = static_cast<int>(std::min<size_t>(parts.size(), IOV_MAX));
  const ssize_t got = retry_interrupted([&] {
    return position < 0 ? ::readv(fd, parts.data(), count)
                        : ::preadv(fd, parts.data(), count, position);
  });
  if (got < 0) return failed("read");
  return got;
}

// Goes on after a short write. A failure after some progress is left for the next call to meet.
Result<size_t> write_from(int fd, std::span<iovec> parts, int64_t position) {
  size_t total = 0;
  while (!parts.empty()) {
    const int count = static_cast<int>(std::min<size_t>(parts.size(), IOV_MAX));
    const ssize_t sent = retry_interrupted([&] {
      return position < 0
                 ? ::writev(fd, parts.data(), count)
                 : ::pwritev(fd, parts.data(), count, position + static_cast<off_t>(total));
    });
    if (sent < 0) return total > 0 ? Result<size_t>(total) : failed("write");
    total += sent;
    size_t left = sent;
    for (; !parts.empty() && parts[0].iov_len <= left; parts = parts.subspan(1)) {
      left -= parts[0].iov_len;
    }
    if (left > 0)
      parts[0] = {static_cast<char*>(parts[0].iov_base) + left, parts[0].iov_len - left};
  }
  return total;
}

Result<void> write_whole(int fd, ByteView bytes) {
  while (!bytes.empty()) {
    iovec part = window(bytes);
    const Result<size_t> sent = write_from(fd, {&part, 1}, -1);
    if (!sent) return fail(sent.error());
    bytes = bytes.subspan(*sent);
  }
  return {};
}

std::unexpected<Error> too_large(size_t size) {
  return fail(Error::range("ERR_FS_FILE_TOO_LARGE",
                           "File size (" + std::to_string(size) + ") is greater than 2 GiB"));
}

Result<Bytes> read_to_end(int fd) {
  struct stat about{};
  if (::fstat(fd, &about) != 0) return failed("fstat");
  const size_t claimed = S_ISREG(about.st_mode) ? about.st_size : 0;
  if (claimed > kLargestFile) return too_large(claimed);
  Result<Bytes> bytes = Bytes::allocate(claimed > 0 ? claimed : kChunk);
  size_t filled = 0;
  while (bytes) {
    const ssize_t got = retry_interrupted(
        [&] { return ::read(fd, bytes->data() + filled, bytes->size() - filled); });
    if (got < 0) return failed("read");
    filled += got;
    if (got == 0) {
      std::ignore = bytes->resize(filled);
      break;
    }
    if (filled == claimed) break;
    if (filled > kLargestFile) return too_large(filled);
    if (filled < bytes->size()) continue;
    if (Result<void> grown = bytes->resize(filled * 2); !grown) return fail(grown.error());
  }
  return bytes;
}

// Leaves errno set when it fails.
bool transfer(int from, int to, int flags) {
  if ((flags & (kCopyTryClone | kCopyMustClone)) != 0) {
    if (::ioctl(to, FICLONE, from) == 0) return true;
    if ((flags & kCopyMustClone) != 0) return false;
  }
  // The kernel refuses some pairs of files, and reports nothing to copy for those in /proc. Plain
  // reads then finish the job, and meet any true failure again.
  while (::copy_file_range(from, nullptr, to, nullptr, kLargestFile, 0) > 0) {
  }
  const auto chunk = std::make_unique_for_overwrite<uint8_t[]>(kChunk);
  while (true) {
    const ssize_t got = retry_interrupted([&] { return ::read(from, chunk.get(), kChunk); });
    if (got <= 0) return got == 0;
    if (Result<void> sent = write_whole(to, {chunk.get(), static_cast<size_t>(got)}); !sent) {
      errno = sent.error().number();
      return false;
    }
  }
}

}  // namespace

Result<Opened> open(Path path, int flags, uint32_t mode) {
  Fd fd(retry_interrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); }));
  if (!fd) return failed("open", path);
  return Opened{std::move(fd)};
}

Result<void> close(int fd) {
  if (::close(fd) != 0 && errno != EINTR) return failed("close");
  return {};
}

Result<size_t> read(int fd, const SharedBytes& into, size_t offset, size_t length,
                    int64_t position) {
  const iovec part = window(into.span(), offset, length);
  return read_into(fd, {&part, 1}, position);
}

Result<size_t> write(int fd, const Data& data, size_t offset, size_t length, int64_t position) {
  iovec part = window(view_of(data), offset, length);
  return write_from(fd, {&part, 1}, position);
}

Result<size_t> read_vector(int fd, const std::vector<SharedBytes>& into, int64_t position) {
  std::vector<iovec> parts;
  parts.reserve(into.size());
  for (const SharedBytes& bytes : into) parts.push_back(window(bytes.span()));
  if (parts.empty()) return fail(Error::file(EINVAL, "read"));
  return read_into(fd, parts, position);
}

Result<size_t> write_vector(int fd, const std::vector<Data>& parts, int64_t position) {
  std::vector<iovec> windows;
  windows.reserve(parts.size());
  for (const Data& data : parts) windows.push_back(window(view_of(data)));
  return write_from(fd, windows, position);
}

Result<Bytes> read_all(const PathOrFd& file, int flags) {
  if (const int* fd = std::get_if<int>(&file)) return read_to_end(*fd);
  return open(std::get<std::string>(file), flags, 0666).and_then([](const Opened& opened) {
    return read_to_end(opened.fd.get());
  });
}

Result<void> write_all(const PathOrFd& file, const Data& data, int flags, uint32_t mode,
                       bool flush) {
  const auto write_to = [&](int fd) {
    const Result<void> written = write_whole(fd, view_of(data));
    return written && flush ? synchronize(fd, false) : written;
  };
  if (const int* fd = std::get_if<int>(&file)) return write_to(*fd);
  Result<Opened> opened = open(std::get<std::string>(file), flags, mode);
  if (!opened) return fail(opened.error());
  // A network file system may report a failed write only when the file is closed.
  return write_to(opened->fd.get()).and_then([&] { return close(opened->fd.release()); });
}

Result<void> copy(Path from, Path to, int flags) {
  const auto failure = [&] { return failed("copyfile", from, to); };
  struct stat source_status{};
  struct stat target_status{};
  const Fd source(retry_interrupted([&] { return ::open(from.c_str(), O_RDONLY | O_CLOEXEC); }));
  if (!source || ::fstat(source.get(), &source_status) != 0) return failure();
  if (S_ISDIR(source_status.st_mode)) return fail(Error::file(EISDIR, "copyfile", from, to));

  // Not truncated yet, since it may be the source itself.
  const int creating =
      O_WRONLY | O_CREAT | O_CLOEXEC | ((flags & kCopyExclusive) != 0 ? O_EXCL : 0);
  Fd target(retry_interrupted([&] { return ::open(to.c_str(), creating, source_status.st_mode); }));
  if (!target || ::fstat(target.get(), &target_status) != 0) return failure();
  if (source_status.st_dev == target_status.st_dev &&
      source_status.st_ino == target_status.st_ino) {
    return {};
  }
  const bool is_regular = S_ISREG(target_status.st_mode);
  if (is_regular && target_status.st_size > 0 && ::ftruncate(target.get(), 0) != 0)
    return failure();
  // Some network file systems refuse modes, which must not cost the copy.
  if (is_regular && ::fchmod(target.get(), source_status.st_mode) != 0 && errno != EPERM) {
    return failure();
  }
  if (transfer(source.get(), target.get(), flags) && ::close(target.release()) == 0) return {};
  Result<void> outcome = failure();
  if (is_regular) ::unlink(to.c_str());
  return outcome;
}

}  // namespace spindle::files
