// A .env file. It must read the same with a byte order mark and with CRLF.
#include "modules/util/env_file.h"
#include "target.h"

void spindle::fuzz(std::string_view input) {
  const std::string mark = "\xEF\xBB\xBF";
  const auto variables = parse_env_file(std::string(input));
  for (const auto& [name, value] : variables)
    check(!name.empty() && name.find_first_of("=\r\n") == std::string::npos);

  if (input.contains('\r') || input.starts_with(mark)) return;
  std::string as_saved_on_windows = mark;
  for (const char letter : input)
    as_saved_on_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  check(parse_env_file(as_saved_on_windows) == variables);
}
