#pragma once

#include <array>
#include <string>
#include <string_view>

// The URL Standard's percent-encoding.
namespace spindle::url {

// The bytes to encode: controls and everything beyond ASCII, with those that are added.
class EncodeSet {
 public:
  constexpr EncodeSet() {
    for (size_t byte = 0; byte < members_.size(); ++byte) members_[byte] = byte < ' ' || byte > '~';
  }
  constexpr EncodeSet with(std::string_view more) const {
    EncodeSet larger = *this;
    for (const unsigned char byte : more) larger.members_[byte] = true;
    return larger;
  }
  constexpr bool has(unsigned char byte) const { return members_[byte]; }

 private:
  std::array<bool, 256> members_{};
};

inline constexpr EncodeSet kControls;
inline constexpr EncodeSet kFragmentSet = kControls.with(" \"<>`");
inline constexpr EncodeSet kQuerySet = kControls.with(" \"#<>");
inline constexpr EncodeSet kSpecialQuerySet = kQuerySet.with("'");
inline constexpr EncodeSet kPathSet = kQuerySet.with("?^`{}");
inline constexpr EncodeSet kUserinfoSet = kPathSet.with("/:;=@[\\]|");
inline constexpr EncodeSet kFormSet = kUserinfoSet.with("$%&+,!'()~");

void append_encoded(std::string_view text, const EncodeSet& set, std::string& to);
// A `%` without two hex digits stays as it is.
std::string percent_decode(std::string_view text, bool plus_is_space);

}  // namespace spindle::url
