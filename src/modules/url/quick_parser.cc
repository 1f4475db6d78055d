#include "modules/url/quick_parser.h"

#include <arpa/inet.h>
#include <unicode/uidna.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "modules/url/percent.h"

namespace spindle::url {
namespace {

using Text = std::string_view;
constexpr size_t kNowhere = Text::npos;
constexpr int kNotSpecial = -2;
constexpr int kFileScheme = -1;

bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }
size_t find_or_end(Text text, char c, size_t from = 0) {
  return std::min(text.find(c, from), text.size());
}

// The default port of a special scheme, given with its colon.
int port_of(Text scheme) {
  if (scheme == "http:" || scheme == "ws:") return 80;
  if (scheme == "https:" || scheme == "wss:") return 443;
  if (scheme == "ftp:") return 21;
  return scheme == "file:" ? kFileScheme : kNotSpecial;
}

// With its colon; zero if there is none.
size_t scheme_length(Text input) {
  if (input.empty() || !is_letter(input[0])) return 0;
  const auto* end = std::ranges::find_if_not(input, [](char c) {
    return is_letter(c) || is_digit(c) || c == '+' || c == '-' || c == '.';
  });
  return end != input.end() && *end == ':' ? end - input.begin() + 1 : 0;
}

// Whether the address is already written as the Standard would write it.
bool is_canonical_address(int family, const std::string& text) {
  in6_addr address{};
  char written[INET6_ADDRSTRLEN];
  if (inet_pton(family, text.c_str(), &address) != 1) return false;
  return family == AF_INET ||
         (!text.contains('.') && text == inet_ntop(family, &address, written, sizeof written));
}

// Whether its last label shows that a host is no address.
bool is_domain(Text host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  const Text last_label = host.substr(host.rfind('.') + 1);
  return !last_label.empty() && !is_digit(last_label[0]);
}

// Whether a name in lower case is neither international nor an address.
bool is_plain_domain(Text name) { return is_domain(name) && !name.contains("xn--"); }

bool has_unusual_character(Text host) {
  static constexpr EncodeSet kUnusual = kFormSet.with("*");
  return std::ranges::any_of(host, [](char c) { return kUnusual.has(c); });
}

// ICU also objects to some names that the Standard allows, such as those with an empty label.
bool append_international(Text name, std::string& href) {
  UErrorCode status = U_ZERO_ERROR;
  static const UIDNA* const mapper = uidna_openUTS46(
      UIDNA_CHECK_BIDI | UIDNA_CHECK_CONTEXTJ | UIDNA_NONTRANSITIONAL_TO_ASCII, &status);
  std::array<char, 256> written;
  if (mapper == nullptr || name.size() > 4 * written.size()) return false;
  UIDNAInfo info = UIDNA_INFO_INITIALIZER;
  const int length = uidna_nameToASCII_UTF8(mapper, name.data(), static_cast<int>(name.size()),
                                            written.data(), written.size(), &info, &status);
  if (U_FAILURE(status) != 0 || info.errors != 0) return false;
  const Text ascii(written.data(), length);
  href += ascii;
  return is_domain(ascii) && !has_unusual_character(ascii);
}

bool append_host(Text host, bool is_special, std::string& href) {
  if (host.starts_with('[')) {
    href += host;
    return host.ends_with(']') &&
           is_canonical_address(AF_INET6, std::string(host.substr(1, host.size() - 2)));
  }
  const size_t start = href.size();
  if (has_unusual_character(host) || host.contains("xn--"))
    return is_special && append_international(host, href);
  href += host;
  if (!is_special) return true;
  for (char& c : std::span(href).subspan(start)) c = lower(c);
  return is_plain_domain(Text(href).substr(start)) ||
         is_canonical_address(AF_INET, std::string(host));
}

bool append_authority(Text authority, int default_port, std::string& href) {
  href += "//";
  if (authority.empty()) return default_port < 0;
  if (default_port == kFileScheme) return false;
  if (const size_t at = authority.rfind('@'); at != kNowhere) {
    const Text credentials = authority.substr(0, at);
    const size_t colon = find_or_end(credentials, ':');
    const size_t before = href.size();
    append_encoded(credentials.substr(0, colon), kUserinfoSet, href);
    if (colon + 1 < at) append_encoded(credentials.substr(colon + 1), kUserinfoSet, href += ':');
    if (href.size() > before) href += '@';
    authority.remove_prefix(at + 1);
  }
  const size_t colon = find_or_end(authority, ':', authority.rfind(']') + 1);
  if (colon == 0 || !append_host(authority.substr(0, colon), default_port > 0, href)) return false;
  if (colon + 1 >= authority.size()) return true;
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(authority.begin() + colon + 1, authority.end(), port);
  if (port != default_port) (href += ':') += std::to_string(port);
  return error == std::errc() && end == authority.end();
}

// 1 for `.` and 2 for `..`, however they are spelled.
int dots_in(Text segment) {
  int dots = 0;
  for (; !segment.empty() && dots < 3; ++dots) {
    const size_t length = segment[0] == '.' ? 1 : 3;
    if (length == 3 && !segment.starts_with("%2e") && !segment.starts_with("%2E")) return 0;
    segment.remove_prefix(length);
  }
  return dots % 3;
}

// Each of `segments` follows a slash. The path so far begins at `floor`.
void append_segments(Text segments, size_t floor, std::string& href) {
  if (!segments.contains('%') && !segments.starts_with('.') && !segments.contains("/.")) {
    append_encoded(segments, kPathSet, href += '/');
    return;
  }
  for (size_t start = 0; start <= segments.size();) {
    const size_t end = find_or_end(segments, '/', start);
    const Text segment = segments.substr(start, end - start);
    const int dots = dots_in(segment);
    if (dots == 2 && href.size() > floor) href.resize(href.rfind('/'));
    if (dots == 0 || end == segments.size()) href += '/';
    if (dots == 0) append_encoded(segment, kPathSet, href);
    start = end + 1;
  }
}

// Whether a segment could be a Windows drive letter, which file URLs treat specially.
bool may_name_drive(Text path) {
  for (size_t at = 1; at < path.size(); ++at) {
    if ((path[at] == ':' || path[at] == '|') && (at == 1 || path[at - 2] == '/')) return true;
  }
  return false;
}

// `rest` is all that follows the scheme, up to the query.
bool append_hierarchy(Text rest, int default_port, std::string& href) {
  if (!rest.starts_with("//")) {
    if (default_port != kNotSpecial || rest.starts_with('/') || rest.ends_with(' ')) return false;
    append_encoded(rest, kControls, href);
    return true;
  }
  const size_t slash = find_or_end(rest, '/', 2);
  if (!append_authority(rest.substr(2, slash - 2), default_port, href)) return false;
  if (slash < rest.size()) {
    append_segments(rest.substr(slash + 1), href.size(), href);
  } else if (default_port != kNotSpecial) {
    href += '/';
  }
  return true;
}

bool append_relative(Text path, bool has_query, Text base, int default_port, std::string& href) {
  const Bounds known = locate(base);
  if (known.host_start == known.scheme_end) return false;
  if (path.starts_with("//")) return append_hierarchy(path, default_port, href);
  if (path.empty()) {
    href = base.substr(0, has_query ? known.query_start : known.fragment_start);
  } else if (path.starts_with('/')) {
    href = base.substr(0, known.path_start);
    append_segments(path.substr(1), known.path_start, href);
  } else {
    href =
        base.substr(0, std::max<size_t>(base.rfind('/', known.query_start - 1), known.path_start));
    append_segments(path, known.path_start, href);
  }
  return true;
}

}  // namespace

Bounds locate(std::string_view href) {
  const auto end_at = [&](char c, size_t from) {
    const auto found = static_cast<uint32_t>(find_or_end(href, c, from));
    href = href.substr(0, found);
    return found;
  };
  Bounds bounds{};
  bounds.scheme_end = href.find(':') + 1;
  bounds.fragment_start = end_at('#', bounds.scheme_end);
  bounds.query_start = end_at('?', bounds.scheme_end);
  const Text rest = href.substr(bounds.scheme_end);
  if (!rest.starts_with("//")) {
    bounds.host_start = bounds.host_end = bounds.scheme_end;
    // "/." only keeps a path that begins with two slashes from looking like a host.
    bounds.path_start = bounds.scheme_end + (rest.starts_with("/.//") ? 2 : 0);
    return bounds;
  }
  bounds.path_start = end_at('/', bounds.scheme_end + 2);
  bounds.host_start = std::max<size_t>(href.find('@') + 1, bounds.scheme_end + 2);
  bounds.host_end = end_at(':', std::max<size_t>(href.rfind(']') + 1, bounds.host_start));
  return bounds;
}

std::optional<Bounds> locate_if_canonical(std::string_view input) {
  static constexpr EncodeSet kEndsHost = kFormSet.with("*ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  static constexpr EncodeSet kEndsSegment = kPathSet.with("/\\");
  const uint32_t scheme_end = input.starts_with("https://") ? 6 : 5;
  if (scheme_end == 5 && !input.starts_with("http://")) return std::nullopt;
  uint32_t at = scheme_end + 2;
  const auto skip_until = [&](const EncodeSet& set) {
    while (at < input.size() && !set.has(input[at])) ++at;
    return at;
  };
  const auto is_at = [&](char c) { return at < input.size() && input[at] == c; };

  Bounds bounds{.scheme_end = scheme_end, .host_start = at, .host_end = skip_until(kEndsHost)};
  const Text host = input.substr(bounds.host_start, at - bounds.host_start);
  if (!is_at('/') || !is_plain_domain(host)) return std::nullopt;
  bounds.path_start = at;
  while (is_at('/')) {
    ++at;
    if (is_at('.') || is_at('%')) return std::nullopt;
    skip_until(kEndsSegment);
  }
  bounds.query_start = at;
  bounds.fragment_start = is_at('?') ? skip_until(kSpecialQuerySet) : at;
  if (is_at('#')) skip_until(kFragmentSet);
  return at == input.size() ? std::optional(bounds) : std::nullopt;
}

Verdict parse(std::string_view input, std::string_view base, std::string& href) {
  const auto is_blank = [](unsigned char c) { return c <= ' '; };
  if (input.contains('\t') || input.contains('\n') || input.contains('\r') ||
      (!input.empty() && (is_blank(input.front()) || is_blank(input.back())))) {
    return Verdict::kUnusual;
  }
  const size_t scheme = scheme_length(input);
  if (scheme == 0 && base.empty()) return Verdict::kInvalid;

  for (const char c : scheme > 0 ? input.substr(0, scheme) : base.substr(0, base.find(':') + 1)) {
    href += lower(c);
  }
  const int default_port = port_of(href);
  const size_t fragment = find_or_end(input, '#');
  const size_t query = find_or_end(input.substr(0, fragment), '?');
  const Text rest = input.substr(scheme, query - scheme);
  if (rest.contains('\\') ||
      (default_port == kFileScheme && (may_name_drive(rest) || may_name_drive(base)))) {
    return Verdict::kUnusual;
  }
  if (scheme > 0 ? !append_hierarchy(rest, default_port, href)
                 : !append_relative(rest, query < fragment, base, default_port, href)) {
    return Verdict::kUnusual;
  }
  append_encoded(input.substr(query, fragment - query),
                 default_port == kNotSpecial ? kQuerySet : kSpecialQuerySet, href);
  append_encoded(input.substr(fragment), kFragmentSet, href);
  return Verdict::kParsed;
}

}  // namespace spindle::url
