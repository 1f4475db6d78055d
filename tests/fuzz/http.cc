// One byte of settings, then a connection's bytes. They must read the same however they are split.
#include "../support/http1_transcript.h"
#include "target.h"

void spindle::fuzz(std::string_view input) {
  using namespace http1;
  const uint8_t settings = take_byte(input);
  const bool requests = (settings & 1) == 0;
  Limits limits{.strictness = static_cast<Strictness>((settings >> 1 & 3) % 3)};
  if ((settings & 8) != 0) limits.head_size = 40;
  if ((settings & 16) != 0) limits.field_count = 2;

  const std::string text(input);
  const std::string whole = transcript({text}, requests, limits);
  std::vector<std::string> bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    check(transcript({text.substr(0, at), text.substr(at)}, requests, limits) == whole);
    bytes.push_back(text.substr(at, 1));
  }
  check(transcript(bytes, requests, limits) == whole);
}
