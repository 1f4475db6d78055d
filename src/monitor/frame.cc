#include "monitor/frame.h"

#include <algorithm>

#include "base/paths.h"
#include "base/plain_text.h"

namespace spindle::monitor {

std::string Frame::describe() const {
  const std::string place = site() + ":" + std::to_string(column);
  return function.empty() ? place : function + " (" + place + ")";
}

const Frame* culprit_in(const Stack& stack) {
  auto found = std::ranges::find_if(stack, &Frame::is_users);
  if (found == stack.end()) found = std::ranges::find_if_not(stack, &Frame::is_built_in);
  return found != stack.end() ? &*found : nullptr;
}

std::string built_in_called(const Stack& stack) {
  const auto caller = std::ranges::find_if_not(stack, &Frame::is_built_in);
  return caller != stack.begin() ? std::prev(caller)->function : "";
}

bool is_loading_module(const Stack& stack) {
  return std::ranges::any_of(
      stack, [](const Frame& frame) { return frame.file.starts_with("node:module/"); });
}

bool is_in_json(const Stack& stack) {
  const auto innermost =
      std::ranges::find_if(stack, [](const Frame& frame) { return !frame.file.empty(); });
  return innermost != stack.end() && innermost->file == "node:monitor/large_json";
}

std::string path_of_script(const std::string& name) { return paths::from_url(name).value_or(name); }

std::string to_text(const Stack& stack) {
  constexpr size_t kMostFrames = 12;
  std::string text;
  size_t lines = 0;
  for (auto frame = stack.begin(); frame != stack.end() && lines++ < kMostFrames;) {
    const auto next = std::find_if(frame + 1, stack.end(), [&](const Frame& outer) {
      return frame->function.empty() || outer.function != frame->function ||
             outer.file != frame->file;
    });
    const ptrdiff_t repeats = next - frame - 1;
    text += "    at " + printable(frame->describe()) +
            (repeats > 1 ? " and " + std::to_string(repeats) + " more calls of it" : "") + "\n";
    frame = repeats > 1 ? next : frame + 1;
  }
  return text;
}

std::string to_json(const Frame& frame) {
  return JsonObject()
      .text("function", frame.function)
      .text("file", frame.file)
      .number("line", frame.line)
      .number("column", frame.column)
      .done();
}

std::string to_json(const Stack& stack) {
  return json_array(stack, [](const Frame& frame) { return to_json(frame); });
}

}  // namespace spindle::monitor
