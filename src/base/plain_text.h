#pragma once

#include <string>
#include <string_view>

// Ways to write text that is not ours, so that it stays text.
namespace spindle {

// For a log or a terminal: control characters, and bytes that are not UTF-8, become escapes.
std::string printable(std::string_view text);
// With its quotes. It is also safe inside an HTML script element.
std::string json_string(std::string_view text);
// The shortest text that reads back as the same number.
std::string number_text(double value);

// Writes one JSON object.
class JsonObject {
 public:
  JsonObject& text(std::string_view key, std::string_view value) {
    return raw(key, json_string(value));
  }
  JsonObject& number(std::string_view key, double value);
  JsonObject& raw(std::string_view key, std::string_view json);
  std::string done() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

template <class Items, class Write>
std::string json_array(const Items& items, Write write) {
  std::string json;
  for (const auto& item : items) json += (json.empty() ? "" : ",") + write(item);
  return "[" + json + "]";
}

}  // namespace spindle
