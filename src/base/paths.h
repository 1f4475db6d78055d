#pragma once

#include <optional>
#include <string>
#include <string_view>

// Absolute paths and file: URLs. Nothing here touches the disk.
namespace spindle::paths {

// `path` taken from the absolute `folder`, without dots, doubled slashes or a slash at its end.
std::string resolve(std::string_view folder, std::string_view path);
// The same from the current folder.
std::string absolute(std::string_view path);
std::string_view parent(std::string_view path);
std::string_view extension(std::string_view path);
// Whether a specifier is ".", "..", or begins with "./" or "../".
bool is_relative(std::string_view specifier);

std::string to_url(std::string_view path);
// Nothing for a URL of another scheme, or with a host.
std::optional<std::string> from_url(std::string_view url);
// Undoes percent-encoding. Nothing if that would yield a slash or a backslash.
std::optional<std::string> decode(std::string_view text);

}  // namespace spindle::paths
