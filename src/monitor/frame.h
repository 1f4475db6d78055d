#pragma once

#include <memory>
#include <string>
#include <vector>

namespace spindle::monitor {

// A place in a script. Lines and columns count from one.
struct Frame {
  bool is_built_in() const { return file.empty() || file.starts_with("node:"); }
  bool is_users() const { return !is_built_in() && !file.contains("/node_modules/"); }
  std::string site() const { return file + ":" + std::to_string(line); }
  // "name (file:line:column)".
  std::string describe() const;

  std::string function;
  std::string file;  // A path, where the script has one.
  int line = 0;
  int column = 0;
  std::shared_ptr<const std::string> map_url;  // The script's sourceMappingURL, if any.
};

// Innermost first.
using Stack = std::vector<Frame>;

// The innermost frame of the user's own code, or failing that of a package. Null if there is none.
const Frame* culprit_in(const Stack& stack);
// The function of ours that the innermost script called, such as "readFileSync".
std::string built_in_called(const Stack& stack);
// A script's path, if its name is a file: URL.
std::string path_of_script(const std::string& name);

bool is_loading_module(const Stack& stack);
// In `JSON.parse` or `JSON.stringify`.
bool is_in_json(const Stack& stack);

// The innermost frames, a line each, fit for a log.
std::string to_text(const Stack& stack);
std::string to_json(const Frame& frame);
std::string to_json(const Stack& stack);

}  // namespace spindle::monitor
