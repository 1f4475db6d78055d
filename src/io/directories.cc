#include "io/directories.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

namespace spindle::files {
namespace {

constexpr int kDirectoryFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

EntryType type_of(int folder, const dirent64& entry) {
  unsigned type = entry.d_type;
  if (struct stat about{};
      type == DT_UNKNOWN && ::fstatat(folder, entry.d_name, &about, AT_SYMLINK_NOFOLLOW) == 0) {
    type = IFTODT(about.st_mode);
  }
  constexpr std::array<unsigned, 8> kInOrder{DT_UNKNOWN, DT_REG,  DT_DIR, DT_LNK,
                                             DT_FIFO,    DT_SOCK, DT_CHR, DT_BLK};
  return static_cast<EntryType>((std::ranges::find(kInOrder, type) - kInOrder.begin()) % 8);
}

// Returns 0 at the end of the directory, and -1 with errno set on failure.
ssize_t append_entries(int fd, Listing& listing) {
  alignas(dirent64) char records[16384];
  const ssize_t size =
      retry_interrupted([&] { return ::syscall(SYS_getdents64, fd, records, sizeof records); });
  for (ssize_t at = 0; at < size;) {
    const auto& entry = *reinterpret_cast<const dirent64*>(records + at);
    const std::string_view name = records + at + offsetof(dirent64, d_name);
    at += entry.d_reclen;
    if (name == "." || name == "..") continue;
    listing.names.push_back({std::string(name)});
    listing.types.push_back(static_cast<char>(type_of(fd, entry)));
  }
  return size;
}

bool append_all_entries(int fd, Listing& listing) {
  ssize_t size = 1;
  while (size > 0) size = append_entries(fd, listing);
  return size == 0;
}

bool is_directory(Path path) {
  struct stat about{};
  return ::stat(path.c_str(), &about) == 0 && S_ISDIR(about.st_mode);
}

// Goes by descriptors, so that swapping a directory for a link cannot lead it out of the tree.
Result<void> remove_tree(int parent, Path name, Path shown) {
  const auto unless_gone = [](const char* syscall, Path path) -> Result<void> {
    return errno == ENOENT ? Result<void>() : failed(syscall, path);
  };
  const Fd folder(::openat(parent, name.c_str(), kDirectoryFlags | O_NOFOLLOW));
  Listing listing;
  if (!folder || !append_all_entries(folder.get(), listing)) {
    const int number = errno;
    // An empty directory can be removed without being read.
    if (::unlinkat(parent, name.c_str(), number == ENOTDIR ? 0 : AT_REMOVEDIR) == 0) return {};
    errno = number;
    return unless_gone("scandir", shown);
  }
  for (size_t index = 0; index < listing.names.size(); ++index) {
    Path child = listing.names[index].bytes;
    Result<void> removed;
    if (listing.type(index) == EntryType::kDirectory) {
      removed = remove_tree(folder.get(), child, child_path(shown, child));
    } else if (::unlinkat(folder.get(), child.c_str(), 0) != 0) {
      removed = unless_gone("unlink", child_path(shown, child));
    }
    if (!removed) return removed;
  }
  if (::unlinkat(parent, name.c_str(), AT_REMOVEDIR) != 0) return unless_gone("rmdir", shown);
  return {};
}

bool may_pass(const Error& error) {
  constexpr std::array kPassing{EBUSY, EMFILE, ENFILE, ENOTEMPTY, EPERM};
  return std::ranges::contains(kPassing, error.number());
}

}  // namespace

std::string child_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!folder.empty() && !name.empty() && !folder.ends_with('/')) path += '/';
  return path += name;
}

Result<Opened> open_directory(Path path) {
  Fd fd(::open(path.c_str(), kDirectoryFlags));
  if (!fd) return failed("opendir", path);
  return Opened{std::move(fd)};
}

Result<Listing> read_directory(int fd) {
  Listing listing;
  ssize_t size = 1;
  while (size > 0 && listing.names.empty()) size = append_entries(fd, listing);
  // A directory that was removed while open has no more entries.
  if (size < 0 && errno != ENOENT) return failed("readdir");
  return listing;
}

Result<Listing> list_directory(Path path) {
  const Fd fd(::open(path.c_str(), kDirectoryFlags));
  Listing found;
  if (!fd || !append_all_entries(fd.get(), found)) return failed("scandir", path);
  std::vector<size_t> order(found.names.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](size_t index) -> Path { return found.names[index].bytes; });
  Listing sorted;
  sorted.names.reserve(order.size());
  for (const size_t index : order) {
    sorted.names.push_back(std::move(found.names[index]));
    sorted.types.push_back(found.types[index]);
  }
  return sorted;
}

Result<std::vector<Listing>> list_tree(Path path, bool recursive) {
  std::vector<Listing> tree(1);
  for (size_t next = 0; next < tree.size(); ++next) {
    const std::string folder = std::move(tree[next].folder.bytes);
    const std::string place = child_path(path, folder);
    Result<Listing> listing = list_directory(place);
    if (!listing) return fail(listing.error());
    for (size_t index = 0; recursive && index < listing->names.size(); ++index) {
      Path name = listing->names[index].bytes;
      if (listing->type(index) == EntryType::kDirectory ||
          (listing->type(index) == EntryType::kLink && is_directory(child_path(place, name)))) {
        tree.push_back({.folder = {child_path(folder, name)}});
      }
    }
    tree[next] = std::move(*listing);
    tree[next].folder = {folder};
  }
  return tree;
}

Result<std::optional<Name>> make_directory(Path path, uint32_t mode, bool recursive) {
  if (::mkdir(path.c_str(), mode) == 0) return recursive ? std::optional(Name{path}) : std::nullopt;
  if (!recursive || path.empty() || (errno != ENOENT && errno != EEXIST))
    return failed("mkdir", path);
  if (errno == EEXIST && is_directory(path)) return std::nullopt;

  std::optional<Name> first;
  for (size_t end = 0; end < path.size();) {
    end = std::min(path.find('/', path.find_first_not_of('/', end)), path.size());
    const std::string part = path.substr(0, end);
    if (::mkdir(part.c_str(), mode) == 0) {
      if (!first) first = Name{part};
    } else if (const int number = errno; !is_directory(part)) {
      if (number != EEXIST) return fail(Error::file(number, "mkdir", path));
      // What is in the way is a link to nothing, or a file.
      if (::access(part.c_str(), F_OK) != 0) return failed("mkdir", path);
      return fail(Error::file(end == path.size() ? EEXIST : ENOTDIR, "mkdir", path));
    }
  }
  return first;
}

Result<Name> make_temporary_directory(Path prefix) {
  std::string path = prefix + "XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) return failed("mkdtemp", prefix + "XXXXXX");
  return Name{path};
}

Result<void> remove_directory(Path path) {
  if (::rmdir(path.c_str()) != 0) return failed("rmdir", path);
  return {};
}

Result<bool> remove(Path path, const RemoveOptions& options) {
  const Result<std::optional<Status>> found = status(path, false, false);
  if (!found) {
    const int number = found.error().number();
    if (options.force && (number == ENOENT || (number == ENOTDIR && options.recursive)))
      return true;
    return fail(found.error());
  }
  const bool is_folder = S_ISDIR(found->value_or(Status{}).fields.stx_mode);
  if (is_folder && !options.recursive) return false;
  // A final slash leads through a link, whose target must not be emptied.
  if (is_folder && path.ends_with('/') && (::rmdir(path.c_str()) == 0 || errno == ENOTDIR)) {
    return true;
  }
  for (uint64_t tries = 1;; ++tries) {
    const Result<void> outcome = is_folder ? remove_tree(AT_FDCWD, path, path) : unlink(path);
    if (outcome || outcome.error().number() == ENOENT) return true;
    if (tries > options.max_retries || !may_pass(outcome.error())) return fail(outcome.error());
    std::this_thread::sleep_for(std::chrono::milliseconds(tries * options.retry_delay_ms));
  }
}

}  // namespace spindle::files
