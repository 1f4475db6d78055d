#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "loop/loop.h"
#include "loop/resources.h"

struct inotify_event;

namespace spindle {

class FileWatch;

// The one inotify descriptor that a loop's watches share, since a user may have only 128.
class Inotify final : private Watcher, Pinned {
 public:
  explicit Inotify(Loop& loop) : loop_(loop) {}

 private:
  friend class FileWatch;

  Result<int> subscribe(const std::string& path, FileWatch& subscriber);
  void unsubscribe(int id, FileWatch& subscriber);
  void on_readable() override;

  Loop& loop_;
  std::unordered_map<int, std::vector<FileWatch*>> subscribers_;
  Fd fd_;
  std::optional<Watch> watch_;
};

// Reports changes to a file, to a directory's entries, or to a whole tree.
class FileWatch final : public Resource {
 public:
  // `renamed` is true when a name came or went. `name` is relative to what is watched.
  using OnChange = std::move_only_function<void(bool renamed, const std::string& name)>;
  // Part of the tree could not be watched.
  using OnError = std::move_only_function<void(Error)>;

  FileWatch(Inotify& inotify, std::string root, bool recursive, OnChange on_change,
            OnError on_error);

  Result<void> start();
  void hold_loop(bool held) { hold_.set(held); }
  void on_close() override;
  std::string_view active_name() const override { return hold_.is_set() ? "FSEventWrap" : ""; }

 private:
  friend class Inotify;

  // Adds to `found` the names of all that is in the tree.
  Result<void> watch_tree(const std::string& folder, std::vector<std::string>& found);
  // A change to a link's target, or to its entries, is reported as one of the link.
  void watch_link(const std::string& link);
  void forget_tree(const std::string& folder);
  void on_event(const inotify_event& event);

  Inotify& inotify_;
  std::string root_;
  bool recursive_;
  bool is_closed_ = false;
  OnChange on_change_;
  OnError on_error_;
  std::unordered_map<int, std::string> folders_;          // By watch id; relative to the root.
  std::unordered_map<int, std::set<std::string>> links_;  // By the watch id of their target.
  std::map<std::string, int> ids_;                        // Of both.
  Hold hold_;
};

}  // namespace spindle
