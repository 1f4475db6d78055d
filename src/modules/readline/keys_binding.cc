// Turns what a terminal sends into key presses.
#include <algorithm>
#include <bit>
#include <charconv>

#include "engine/binding.h"

namespace spindle {
namespace {

struct Key {
  std::string sequence;
  std::optional<std::string> name;
  bool ctrl = false;
  bool meta = false;
  bool shift = false;
  std::optional<std::string> code;  // An escape sequence without its escape and its modifiers.
};

}  // namespace

template <>
constexpr auto js::kFields<Key> =
    std::tuple{js::field("sequence", &Key::sequence), js::field("name", &Key::name),
               js::field("ctrl", &Key::ctrl),         js::field("meta", &Key::meta),
               js::field("shift", &Key::shift),       js::field("code", &Key::code)};

namespace {

constexpr char kEscape = '\x1b';

// Each key with its codes, from xterm, rxvt, PuTTY and the Linux console.
constexpr std::pair<const char*, std::string_view> kCodes[] = {
    {"f1", " [P OP [11~ [[A "},
    {"f2", " [Q OQ [12~ [[B "},
    {"f3", " [R OR [13~ [[C "},
    {"f4", " [S OS [14~ [[D "},
    {"f5", " [15~ [[E "},
    {"f6", " [17~ "},
    {"f7", " [18~ "},
    {"f8", " [19~ "},
    {"f9", " [20~ "},
    {"f10", " [21~ "},
    {"f11", " [23~ "},
    {"f12", " [24~ "},
    {"up", " [A OA [a Oa "},
    {"down", " [B OB [b Ob "},
    {"right", " [C OC [c Oc "},
    {"left", " [D OD [d Od "},
    {"clear", " [E OE [e Oe "},
    {"end", " [F OF [4~ [8~ [8$ [8^ "},
    {"home", " [H OH [1~ [7~ [7$ [7^ "},
    {"insert", " [2~ [2$ [2^ "},
    {"delete", " [3~ [3$ [3^ "},
    {"pageup", " [5~ [[5~ [5$ [5^ "},
    {"pagedown", " [6~ [[6~ [6$ [6^ "},
    {"tab", " [Z "},
    {"paste-start", " [200~ "},
    {"paste-end", " [201~ "},
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

// Reads UTF-8 text, and remembers whether it was asked for more than there is.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  bool take(char expected) {
    const bool matches = peek() == expected;
    used_ += size_t{matches};
    return matches;
  }
  std::string_view take_digits(size_t most) {
    const size_t start = used_;
    while (used_ - start < most && is_digit(peek())) ++used_;
    return text_.substr(start, used_ - start);
  }
  std::string_view take_character() {
    const size_t start = used_;
    const auto lead = static_cast<uint8_t>(peek());
    used_ = std::min(used_ + std::max(std::countl_one(lead), 1), text_.size());
    return text_.substr(start, used_ - start);
  }

  std::string_view taken() const { return text_.substr(0, used_); }
  bool ran_out() const { return ran_out_; }

 private:
  char peek() {
    ran_out_ = ran_out_ || used_ == text_.size();
    return ran_out_ ? '\0' : text_[used_];
  }

  std::string_view text_;
  size_t used_ = 0;
  bool ran_out_ = false;
};

void apply_modifiers(Key& key, std::string_view digits) {
  int number = 1;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const int bits = std::max(number - 1, 0);
  key.shift = (bits & 1) != 0;
  key.meta = (bits & (2 | 8)) != 0;
  key.ctrl = (bits & 4) != 0;
}

// What follows "ESC [": an optional number, optional modifiers after a semicolon, and a final
// character. Before a letter, a lone digit is the modifiers.
std::string read_control_sequence(Cursor& cursor, Key& key) {
  std::string code = cursor.take('[') ? "[[" : "[";
  const std::string_view number = cursor.take_digits(3);
  const bool has_modifiers = cursor.take(';');
  const std::string_view modifiers = has_modifiers ? cursor.take_digits(1) : "";
  const std::string_view last = cursor.take_character();
  const bool is_letter = !last.empty() && (is_lower(last[0]) || is_upper(last[0]));
  if (is_letter && number.size() <= 1) {
    apply_modifiers(key, has_modifiers ? modifiers : number);
  } else if (last == "~" || last == "^" || last == "$") {
    apply_modifiers(key, modifiers);
    code += number;
  } else {
    code.append(number).append(has_modifiers ? ";" : "").append(modifiers);
  }
  return code.append(last);
}

void name_code(Key& key, std::string code) {
  const std::string word = " " + code + " ";
  const auto* found =
      std::ranges::find_if(kCodes, [&](const auto& entry) { return entry.second.contains(word); });
  key.name = found != std::end(kCodes) ? found->first : "undefined";
  if (found != std::end(kCodes)) {
    // rxvt puts a modifier in the last character.
    const char last = code.back();
    key.shift = key.shift || last == '$' || last == 'Z' || (is_lower(last) && code[0] == '[');
    key.ctrl = key.ctrl || last == '^' || (is_lower(last) && code[0] == 'O');
  }
  key.code = std::move(code);
}

void name_character(Key& key, char c) {
  constexpr std::pair<char, const char*> kNamed[] = {
      {'\r', "return"},      {'\n', "enter"},     {'\t', "tab"}, {'\b', "backspace"},
      {'\x7f', "backspace"}, {kEscape, "escape"}, {' ', "space"}};
  if (const auto* named = std::ranges::find(kNamed, c, &std::pair<char, const char*>::first);
      named != std::end(kNamed)) {
    key.name = named->second;
  } else if (!key.meta && c >= 0 && c <= '\x1a') {
    key.name = std::string(1, static_cast<char>(c + 'a' - 1));
    key.ctrl = true;
  } else if (is_digit(c) || is_lower(c) || is_upper(c)) {
    key.shift = is_upper(c);
    key.name = std::string(1, key.shift ? static_cast<char>(c - 'A' + 'a') : c);
  }
}

Key read_key(Cursor& cursor) {
  Key key;
  const bool is_escaped = cursor.take(kEscape);
  if (is_escaped) cursor.take(kEscape);
  if (is_escaped && cursor.take('[')) {
    name_code(key, read_control_sequence(cursor, key));
  } else if (is_escaped && cursor.take('O')) {
    apply_modifiers(key, cursor.take_digits(1));
    name_code(key, "O" + std::string(cursor.take_character()));
  } else {
    const std::string_view character = cursor.take_character();
    key.meta = is_escaped;
    name_character(key, character.empty() ? kEscape : character[0]);
  }
  key.sequence = cursor.taken();
  return key;
}

// The keys in `text`, and the unfinished sequence at its end. If `is_final`, that is a key too.
std::pair<std::vector<Key>, std::string> decode_keys(std::string_view text, bool is_final) {
  std::vector<Key> keys;
  while (!text.empty()) {
    Cursor cursor(text);
    Key key = read_key(cursor);
    if (cursor.ran_out() && !is_final) break;
    text.remove_prefix(key.sequence.size());
    keys.push_back(std::move(key));
  }
  return {std::move(keys), std::string(text)};
}

constexpr js::Member kMembers[] = {js::function<&decode_keys>("decodeKeys")};

}  // namespace

extern constexpr js::Module kKeysBinding{"keys", kMembers};

}  // namespace spindle
