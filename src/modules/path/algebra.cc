#include "modules/path/algebra.h"

#include <unicode/uchar.h>

#include <algorithm>

namespace spindle {
namespace {

using Text = PathAlgebra::Text;
using View = PathAlgebra::View;

bool same_but_for_case(View left, View right) {
  return std::ranges::equal(left, right, {}, u_tolower, u_tolower);
}

bool starts_with_drive(View path) {
  return path.size() >= 2 && path[1] == u':' && (path[0] | 0x20) >= u'a' &&
         (path[0] | 0x20) <= u'z';
}

// The length of a leading "CON:", "COM1:" or the like, which Windows takes for a device; else 0.
size_t reserved_prefix(View path) {
  const View name = path.substr(0, path.find(u':'));
  if (name.size() == path.size() || name.size() < 3 || name.size() > 4) return 0;
  const auto begins = [&](View stem) { return same_but_for_case(name.substr(0, 3), stem); };
  const bool is_reserved =
      name.size() == 3
          ? begins(u"con") || begins(u"prn") || begins(u"aux") || begins(u"nul")
          : (begins(u"com") || begins(u"lpt")) && View(u"123456789¹²³").contains(name[3]);
  return is_reserved ? name.size() + 1 : 0;
}

}  // namespace

size_t PathAlgebra::skip(View path, size_t at, bool separators) const {
  const char16_t other = separator();
  while (at < path.size() && (path[at] == u'/' || path[at] == other) == separators) ++at;
  return at;
}

bool PathAlgebra::same(View left, View right) const {
  return windows_ ? same_but_for_case(left, right) : left == right;
}

PathAlgebra::Root PathAlgebra::root_of(View path) const {
  if (windows_ && starts_with_drive(path)) {
    return {Text(path.substr(0, 2)), 2, path.size() > 2 && is_separator(path[2])};
  }
  if (path.empty() || !is_separator(path[0])) return {};
  if (windows_ && skip(path, 0, true) == 2) {
    const size_t host_end = skip(path, 2, false);
    const size_t share = skip(path, host_end, true);
    if (share < path.size()) {
      const Text host = u"\\\\" + Text(path.substr(2, host_end - 2));
      if (host == u"\\\\." || host == u"\\\\?") return {host, 4, true};
      const size_t end = skip(path, share, false);
      return {host + u'\\' + Text(path.substr(share, end - share)), end, true};
    }
  }
  return {{}, 1, true};
}

// What `to` holds from `floor` on is a normal path without a root, and stays one.
void PathAlgebra::append_segments(View path, bool is_absolute, size_t floor, Text& to) const {
  for (size_t at = skip(path, 0, true); at < path.size();) {
    const size_t end = skip(path, at, false);
    const View segment = path.substr(at, end - at);
    at = skip(path, end, true);
    if (segment == u".") continue;
    if (segment == u"..") {
      const View held = View(to).substr(floor);
      const size_t last = held.rfind(separator()) + 1;
      if (!held.empty() && held.substr(last) != u"..") {
        to.resize(floor + (last > 0 ? last - 1 : 0));
        continue;
      }
      if (is_absolute) continue;
    }
    if (to.size() > floor) to += separator();
    to += segment;
  }
}

Text PathAlgebra::normalize(View path) const {
  if (path.empty()) return u".";
  Root root = root_of(path);
  const size_t reserved = windows_ ? reserved_prefix(path) : 0;
  if (reserved > 0) root = {u".\\" + Text(path.substr(0, reserved)), reserved};
  if (windows_ && root.length == 4 && root.device.size() == 3) {
    if (const size_t port = reserved_prefix(path.substr(4)); port > 0) {
      root = {u"\\\\?\\" + Text(path.substr(4, port)), 4 + port, true};
    }
  }
  Text result = root.device;
  result.reserve(path.size() + 3);
  if (root.is_absolute) result += separator();
  const size_t floor = result.size();
  append_segments(path.substr(root.length), root.is_absolute, floor, result);
  if (result.size() == floor && !root.is_absolute) result += u'.';
  if (result.size() > floor && is_separator(path.back())) result += separator();

  // A relative path must not come out looking as if it named a drive.
  if (windows_ && floor == 0 &&
      (starts_with_drive(result) || path.ends_with(u':') || path.contains(u":/") ||
       path.contains(u":\\"))) {
    result.insert(0, u".\\");
  }
  return result;
}

Text PathAlgebra::join(const std::vector<Text>& parts) const {
  Text joined;
  bool names_share = false;
  for (const Text& part : parts) {
    if (part.empty()) continue;
    if (joined.empty()) {
      names_share = part.size() > 2 && skip(part, 0, true) == 2;
    } else {
      joined += separator();
    }
    joined += part;
  }
  if (!windows_) return normalize(joined);
  if (const size_t leading = skip(joined, 0, true); leading > 1 && !names_share) {
    joined.replace(0, leading, u"\\");
  }
  for (size_t at = 0; at < joined.size();
       at = std::min(joined.find(u'\\', at), joined.size()) + 1) {
    if (reserved_prefix(View(joined).substr(at, 5)) > 0) {
      std::ranges::replace(joined, u'/', u'\\');
      return joined;
    }
  }
  return normalize(joined);
}

Text PathAlgebra::resolve(const std::vector<Text>& parts) const {
  Text device;
  bool is_absolute = false;
  std::vector<View> tails;
  for (size_t index = parts.size(); index-- > 0 && !(is_absolute && !device.empty());) {
    const Root root = root_of(parts[index]);
    if (device.empty()) device = root.device;
    if (is_absolute || !(root.device.empty() || same(root.device, device))) continue;
    tails.push_back(View(parts[index]).substr(root.length));
    is_absolute = root.is_absolute;
  }
  Text result = std::move(device);
  if (is_absolute) result += separator();
  const size_t floor = result.size();
  for (size_t index = tails.size(); index-- > 0;) {
    append_segments(tails[index], is_absolute, floor, result);
  }
  return result.empty() ? u"." : result;
}

std::vector<View> PathAlgebra::split(View path) const {
  std::vector<View> segments;
  for (size_t at = skip(path, 0, true); at < path.size();) {
    const size_t end = skip(path, at, false);
    segments.push_back(path.substr(at, end - at));
    at = skip(path, end, true);
  }
  return segments;
}

Text PathAlgebra::relative(View from, View to) const {
  const std::vector<View> source = split(from);
  const std::vector<View> target = split(to);
  const auto [left, onward] =
      std::ranges::mismatch(source, target, [&](View a, View b) { return same(a, b); });
  const bool is_elsewhere = left == source.begin() && !source.empty() && !target.empty();
  if (windows_ && is_elsewhere) return Text(to);
  Text result;
  for (auto step = left; step != source.end(); ++step) (result += u"..") += separator();
  for (auto step = onward; step != target.end(); ++step) (result += *step) += separator();
  if (!result.empty()) result.pop_back();
  return result;
}

}  // namespace spindle
