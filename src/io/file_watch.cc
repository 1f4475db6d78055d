#include "io/file_watch.h"

#include <sys/inotify.h>

#include <algorithm>

#include "io/directories.h"

namespace spindle {

Result<int> Inotify::subscribe(const std::string& path, FileWatch& subscriber) {
  constexpr uint32_t kEvents = IN_ATTRIB | IN_CREATE | IN_MODIFY | IN_DELETE | IN_DELETE_SELF |
                               IN_MOVE_SELF | IN_MOVED_FROM | IN_MOVED_TO;
  const auto failure = [&](int number) {
    return fail(Error::file(number, "watch", path).with("filename", path));
  };
  if (!fd_) {
    fd_.reset(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    if (!fd_) return failure(errno);
    watch_.emplace(loop_.poller(), fd_.get(), static_cast<Watcher&>(*this));
  }
  if (Result<void> wanted = watch_->want_readable(true); !wanted) {
    return failure(wanted.error().number());
  }
  const int id = ::inotify_add_watch(fd_.get(), path.c_str(), kEvents);
  if (id < 0) return failure(errno);
  if (!std::ranges::contains(subscribers_[id], &subscriber))
    subscribers_[id].push_back(&subscriber);
  return id;
}

void Inotify::unsubscribe(int id, FileWatch& subscriber) {
  std::erase(subscribers_[id], &subscriber);
  if (!subscribers_[id].empty()) return;
  subscribers_.erase(id);
  ::inotify_rm_watch(fd_.get(), id);
}

void Inotify::on_readable() {
  alignas(inotify_event) char records[16384];
  const ssize_t size = ::read(fd_.get(), records, sizeof records);
  for (ssize_t at = 0; at < size;) {
    const auto& event = *reinterpret_cast<const inotify_event*>(records + at);
    at += static_cast<ssize_t>(sizeof event + event.len);
    if ((event.mask & IN_Q_OVERFLOW) != 0) {
      // Events were lost, so every watch is told that its root has changed.
      for (const auto& [id, subscribers] : auto(subscribers_)) {
        const inotify_event lost{.wd = id, .mask = IN_Q_OVERFLOW, .cookie = 0, .len = 0};
        for (FileWatch* subscriber : subscribers) subscriber->on_event(lost);
      }
    }
    const auto found = subscribers_.find(event.wd);
    if (found == subscribers_.end()) continue;
    // A copy, since a callback may start or close watches. A closed one lives out the turn.
    for (FileWatch* subscriber : std::vector(found->second)) subscriber->on_event(event);
  }
}

FileWatch::FileWatch(Inotify& inotify, std::string root, bool recursive, OnChange on_change,
                     OnError on_error)
    : inotify_(inotify),
      root_(std::move(root)),
      recursive_(recursive),
      on_change_(std::move(on_change)),
      on_error_(std::move(on_error)),
      hold_(inotify.loop_, true) {}

Result<void> FileWatch::start() {
  std::vector<std::string> found;
  return watch_tree("", found);
}

Result<void> FileWatch::watch_tree(const std::string& folder, std::vector<std::string>& found) {
  const std::string path = files::child_path(root_, folder);
  const Result<int> id = inotify_.subscribe(path, *this);
  if (!id) {
    const int number = id.error().number();
    const bool is_skipped = !folder.empty() && (number == ENOENT || number == EACCES);
    return is_skipped ? Result<void>() : fail(id.error());
  }
  folders_[*id] = folder;
  ids_[folder] = *id;
  if (!recursive_) return {};
  const files::Listing listing = files::list_directory(path).value_or(files::Listing());
  for (size_t index = 0; index < listing.names.size(); ++index) {
    const std::string child = files::child_path(folder, listing.names[index].bytes);
    found.push_back(child);
    if (listing.type(index) == files::EntryType::kLink) watch_link(child);
    if (listing.type(index) != files::EntryType::kDirectory) continue;
    if (Result<void> watched = watch_tree(child, found); !watched) return watched;
  }
  return {};
}

void FileWatch::watch_link(const std::string& link) {
  const Result<int> id = inotify_.subscribe(files::child_path(root_, link), *this);
  if (!id) return;  // It may lead nowhere.
  links_[*id].insert(link);
  ids_[link] = *id;
}

void FileWatch::forget_tree(const std::string& folder) {
  const auto forget = [&](auto entry) {
    const auto& [name, id] = *entry;
    if (links_[id].erase(name) == 0) folders_.erase(id);
    if (links_[id].empty()) links_.erase(id);
    if (!links_.contains(id) && !folders_.contains(id)) inotify_.unsubscribe(id, *this);
    return ids_.erase(entry);
  };
  if (const auto itself = ids_.find(folder); itself != ids_.end()) forget(itself);
  const std::string prefix = folder + '/';
  auto entry = ids_.lower_bound(prefix);
  while (entry != ids_.end() && entry->first.starts_with(prefix)) entry = forget(entry);
}

void FileWatch::on_event(const inotify_event& event) {
  if (const auto links = links_.find(event.wd); links != links_.end()) {
    for (const std::string& link : auto(links->second)) {
      if (!is_closed_) on_change_(true, link);
    }
  }
  const auto folder = folders_.find(event.wd);
  if (folder == folders_.end()) return;
  const bool renamed = (event.mask & ~(IN_ATTRIB | IN_MODIFY)) != 0;
  if (event.len == 0) {
    // What happens to a folder in the tree is reported by its parent.
    if (folder->second.empty()) on_change_(renamed, root_.substr(root_.rfind('/') + 1));
    return;
  }
  std::vector<std::string> names{files::child_path(folder->second, event.name)};
  Result<void> watched;
  if (recursive_ && renamed) {
    const std::string child = names[0];
    const bool has_come = (event.mask & (IN_CREATE | IN_MOVED_TO)) != 0;
    const bool is_folder = (event.mask & IN_ISDIR) != 0;
    if (!is_folder || (event.mask & (IN_DELETE | IN_MOVED_FROM)) != 0) forget_tree(child);
    // It may have been filled before its watch begins, so what it holds is reported too.
    if (has_come && is_folder) watched = watch_tree(child, names);
    if (has_come && files::read_link(files::child_path(root_, child))) watch_link(child);
  }
  for (const std::string& name : names) {
    if (!is_closed_) on_change_(renamed, name);
  }
  if (!watched && !is_closed_) on_error_(watched.error());
}

void FileWatch::on_close() {
  is_closed_ = true;
  for (const auto& [id, folder] : folders_) inotify_.unsubscribe(id, *this);
  for (const auto& [id, links] : links_) {
    if (!folders_.contains(id)) inotify_.unsubscribe(id, *this);
  }
  folders_.clear();
  links_.clear();
  hold_.set(false);
}

}  // namespace spindle
