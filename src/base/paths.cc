#include "base/paths.h"

#include <unistd.h>

#include <array>
#include <charconv>
#include <climits>
#include <ranges>

namespace spindle::paths {

std::string resolve(std::string_view folder, std::string_view path) {
  std::string resolved;
  resolved.reserve(folder.size() + path.size() + 1);
  for (const std::string_view text : {path.starts_with('/') ? "" : folder, path}) {
    for (const auto piece : std::views::split(text, '/')) {
      const std::string_view name(piece);
      if (name == "..") {
        resolved.resize(resolved.empty() ? 0 : resolved.rfind('/'));
      } else if (!name.empty() && name != ".") {
        resolved.append("/").append(name);
      }
    }
  }
  return resolved.empty() ? "/" : resolved;
}

std::string absolute(std::string_view path) {
  std::array<char, PATH_MAX> folder;
  const bool needs_folder =
      !path.starts_with('/') && getcwd(folder.data(), folder.size()) != nullptr;
  return resolve(needs_folder ? folder.data() : "", path);
}

std::string_view parent(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return path.substr(0, slash == 0 ? 1 : slash);
}

std::string_view extension(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 ? "" : name.substr(dot);
}

bool is_relative(std::string_view specifier) {
  const std::string_view first = specifier.substr(0, specifier.find('/'));
  return first == "." || first == "..";
}

std::string to_url(std::string_view path) {
  constexpr std::string_view kEscaped = "\"#%<>?[\\]^`{|}~";
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string url = "file://";
  for (const unsigned char byte : path) {
    if (byte > ' ' && byte < 0x7f && !kEscaped.contains(static_cast<char>(byte))) {
      url += static_cast<char>(byte);
    } else {
      url += {'%', kDigits[byte >> 4], kDigits[byte & 0xf]};
    }
  }
  return url;
}

std::optional<std::string> from_url(std::string_view url) {
  constexpr std::string_view kPrefix = "file://";
  if (!url.starts_with("file:///")) return std::nullopt;
  return decode(url.substr(kPrefix.size(), url.find_first_of("?#") - kPrefix.size()));
}

std::optional<std::string> decode(std::string_view text) {
  std::string decoded;
  for (size_t index = 0; index < text.size(); ++index) {
    unsigned char byte = 0;
    const char* digits = text.data() + index + 1;
    if (text[index] != '%' || index + 2 >= text.size() ||
        std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
      decoded += text[index];
      continue;
    }
    if (byte == '/' || byte == '\\') return std::nullopt;
    decoded += static_cast<char>(byte);
    index += 2;
  }
  return decoded;
}

}  // namespace spindle::paths
