#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spindle {

// Computes with paths as text, never asking the file system. Text is UTF-16, so that whatever a
// script passes comes back unchanged.
class PathAlgebra {
 public:
  using Text = std::u16string;
  using View = std::u16string_view;

  explicit PathAlgebra(bool windows) : windows_(windows) {}

  Text normalize(View path) const;
  Text join(const std::vector<Text>& parts) const;
  // The first of `parts` is the working directory, if that is needed.
  Text resolve(const std::vector<Text>& parts) const;
  // Both paths are resolved already.
  Text relative(View from, View to) const;

 private:
  struct Root {
    Text device;  // A drive, a share or a namespace.
    size_t length = 0;
    bool is_absolute = false;
  };

  char16_t separator() const { return windows_ ? u'\\' : u'/'; }
  bool is_separator(char16_t c) const { return c == u'/' || (windows_ && c == u'\\'); }
  size_t skip(View path, size_t at, bool separators) const;
  Root root_of(View path) const;
  void append_segments(View path, bool is_absolute, size_t floor, Text& to) const;
  std::vector<View> split(View path) const;
  bool same(View left, View right) const;

  bool windows_;
};

}  // namespace spindle
