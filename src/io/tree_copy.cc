#include "io/tree_copy.h"

#include <fcntl.h>

#include <filesystem>
#include <unordered_set>

#include "io/directories.h"

namespace spindle::files {
namespace {

namespace paths = std::filesystem;
using Found = std::optional<Status>;

std::unexpected<Error> refuse(const char* code, const std::string& reason, Path path) {
  return fail(Error::plain(code, reason).with("path", path));
}

std::string normalized(const paths::path& path) {
  std::error_code ignored;
  std::string text = paths::absolute(path, ignored).lexically_normal();
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text;
}

std::string parent_of(Path path) { return paths::path(normalized(path)).parent_path(); }

bool is_within(Path inner, Path outer) {
  return inner == outer || inner.starts_with(outer.ends_with('/') ? outer : outer + '/');
}

bool is_directory(const Found& file) { return file && S_ISDIR(file->fields.stx_mode); }

bool is_same(const Found& left, const Found& right) {
  return left && right && left->fields.stx_ino == right->fields.stx_ino &&
         left->fields.stx_dev_major == right->fields.stx_dev_major &&
         left->fields.stx_dev_minor == right->fields.stx_dev_minor;
}

Found followed(Path path) { return status(path, true, true).value_or(std::nullopt); }

class TreeCopy {
 public:
  explicit TreeCopy(const CopyOptions& options)
      : options_(options), skipped_(options.skipped.begin(), options.skipped.end()) {}

  Result<void> copy_entry(Path from, Path to, Path relative) const;

 private:
  static Result<void> check(Path from, Path to, const Found& source, const Found& target);
  Result<void> prepare_parent(Path from, Path to, const Found& source) const;
  Result<void> copy_directory(Path from, Path to, Path relative, const Status& source,
                              bool exists) const;
  Result<void> copy_file(Path from, Path to, const Status& source, bool exists) const;
  Result<void> copy_link(Path from, Path to, const Found& existing) const;
  Result<void> keep_times(Path to, const Status& source) const;

  const CopyOptions& options_;
  std::unordered_set<std::string_view> skipped_;
};

Result<void> TreeCopy::check(Path from, Path to, const Found& source, const Found& target) {
  if (is_same(source, target)) {
    return refuse("ERR_FS_CP_EINVAL", "src and dest cannot be the same " + to, to);
  }
  if (target && is_directory(source) && !is_directory(target)) {
    return refuse("ERR_FS_CP_DIR_TO_NON_DIR",
                  "Cannot overwrite non-directory " + to + " with directory " + from, to);
  }
  if (!is_directory(source) && is_directory(target)) {
    return refuse("ERR_FS_CP_NON_DIR_TO_DIR",
                  "Cannot overwrite directory " + to + " with non-directory " + from, to);
  }
  return {};
}

Result<void> TreeCopy::prepare_parent(Path from, Path to, const Found& source) const {
  const std::string parent = parent_of(to);
  for (std::string above = parent; is_directory(source); above = parent_of(above)) {
    if (is_same(source, followed(above))) {
      return refuse("ERR_FS_CP_EINVAL", "Cannot copy " + from + " to a subdirectory of self " + to,
                    to);
    }
    // A link may lead into the source from outside it.
    if (Result<Name> real = real_path(above)) above = real->bytes;
    if (above == "/" || above.empty()) break;
  }
  if (is_directory(source) && !options_.recursive) {
    return refuse("ERR_FS_EISDIR", "Recursive option not enabled, cannot copy a directory: " + from,
                  from);
  }
  return make_directory(parent, 0777, true).transform([](const auto& /*first*/) {});
}

Result<void> TreeCopy::copy_entry(Path from, Path to, Path relative) const {
  if (skipped_.contains(relative)) return {};
  const Result<Found> source = status(from, options_.dereference, false);
  if (!source) return fail(source.error());
  Result<Found> target = status(to, options_.dereference, false);
  if (!target && target.error().number() == ENOENT) target = Found();
  if (!target) return fail(target.error());
  Result<void> allowed = check(from, to, *source, *target);
  if (allowed && relative.empty()) allowed = prepare_parent(from, to, *source);
  if (!allowed) return allowed;

  const Status about = source->value_or(Status{});
  switch (about.fields.stx_mode & S_IFMT) {
    case S_IFDIR:
      return copy_directory(from, to, relative, about, target->has_value());
    case S_IFLNK:
      return copy_link(from, to, *target);
    case S_IFSOCK:
      return refuse("ERR_FS_CP_SOCKET", "Cannot copy a socket file: " + to, to);
    case S_IFIFO:
      return refuse("ERR_FS_CP_FIFO_PIPE", "Cannot copy a FIFO pipe: " + to, to);
    default:
      return copy_file(from, to, about, target->has_value());
  }
}

Result<void> TreeCopy::copy_directory(Path from, Path to, Path relative, const Status& source,
                                      bool exists) const {
  if (exists && options_.error_on_exist && !options_.force) {
    return refuse("ERR_FS_CP_EEXIST", to + " already exists", to);
  }
  // It gets its mode last, since that may forbid writing.
  if (!exists && ::mkdir(to.c_str(), S_IRWXU) != 0) return failed("mkdir", to);
  const Result<Listing> listing = list_directory(from);
  if (!listing) return fail(listing.error());
  for (const auto& [name] : listing->names) {
    Result<void> copied =
        copy_entry(child_path(from, name), child_path(to, name), child_path(relative, name));
    if (!copied) return copied;
  }
  if (exists) return {};
  return change_mode(to, source.fields.stx_mode).and_then([&] { return keep_times(to, source); });
}

Result<void> TreeCopy::copy_file(Path from, Path to, const Status& source, bool exists) const {
  if (exists && !options_.force) {
    if (options_.error_on_exist) return refuse("ERR_FS_CP_EEXIST", to + " already exists", to);
    return {};
  }
  return (exists ? unlink(to) : Result<void>())
      .and_then([&] { return copy(from, to, options_.mode); })
      .and_then([&] { return keep_times(to, followed(from).value_or(source)); });
}

Result<void> TreeCopy::keep_times(Path to, const Status& source) const {
  if (!options_.preserve_timestamps) return {};
  const struct statx& about = source.fields;
  const timespec times[] = {{about.stx_atime.tv_sec, about.stx_atime.tv_nsec},
                            {about.stx_mtime.tv_sec, about.stx_mtime.tv_nsec}};
  if (::utimensat(AT_FDCWD, to.c_str(), times, 0) != 0) return failed("utime", to);
  return {};
}

Result<void> TreeCopy::copy_link(Path from, Path to, const Found& existing) const {
  const Result<Name> written = read_link(from);
  if (!written) return fail(written.error());
  const std::string resolved = normalized(paths::path(parent_of(from)) / written->bytes);
  const bool stays = options_.verbatim_symlinks || written->bytes.starts_with('/');
  Path target = stays ? written->bytes : resolved;
  const Result<Name> replaced = read_link(to);
  if (!existing || !replaced) return symlink(target, to);

  const std::string old_target = normalized(paths::path(parent_of(to)) / replaced->bytes);
  if (old_target == resolved && !options_.is_strict && !is_within(normalized(to), resolved)) {
    return unlink(to).and_then([&] { return symlink(target, to); });
  }
  if (is_directory(followed(from)) && is_within(old_target, resolved)) {
    return refuse("ERR_FS_CP_EINVAL",
                  "Cannot copy " + resolved + " to a subdirectory of self " + old_target, to);
  }
  if (is_directory(followed(to)) && is_within(resolved, old_target)) {
    return refuse("ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY",
                  "Cannot overwrite " + old_target + " with " + resolved, to);
  }
  return unlink(to).and_then([&] { return symlink(target, to); });
}

}  // namespace

Result<void> copy_tree(Path from, Path to, const CopyOptions& options) {
  return TreeCopy(options).copy_entry(from, to, "");
}

}  // namespace spindle::files
