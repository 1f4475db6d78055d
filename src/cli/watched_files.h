#pragma once

#include <set>

#include "io/file_watch.h"

namespace spindle {

// The files and trees whose changes restart a program. All paths are absolute. A file is watched
// through its folder, since editors save by putting a new file in its place.
class WatchedFiles : Pinned {
 public:
  using OnChange = std::function<void(const std::string& path)>;

  WatchedFiles(Loop& loop, OnChange on_change)
      : on_change_(std::move(on_change)), inotify_(loop), watches_(loop) {}
  ~WatchedFiles() { watches_.close_all(); }

  // It need not exist yet.
  Result<void> add_file(const std::string& path);
  // A folder with all that is in it, or one file. It is never forgotten.
  Result<void> add_tree(const std::string& path);
  // Until `forget_files`, any name that appears or goes beside a file that was ever added counts as
  // a change: it may be the one that a failed program lacked.
  void expect_missing_file() { expects_missing_ = true; }
  void forget_files();

 private:
  Result<void> watch_folder(std::string folder);
  Result<Lease<FileWatch>> open(const std::string& folder, bool is_tree);

  OnChange on_change_;
  std::set<std::string> files_;
  std::set<std::string> trees_;
  std::map<std::string, Lease<FileWatch>> folders_;
  bool expects_missing_ = false;
  Inotify inotify_;
  Resources watches_;
};

}  // namespace spindle
