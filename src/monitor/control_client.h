#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "base/clock.h"
#include "io/address.h"

// A control socket takes one line, and answers with text up to its closing. It is in the abstract
// namespace: it needs no writable folder, and vanishes with its process.
namespace spindle::monitor {

// What the names of all control sockets begin with.
std::string control_prefix();
io::Address control_address(pid_t process);

struct Answer {
  std::string text;
  pid_t process = 0;  // Of the server, which the kernel vouches for.
};

// Blocks. Fails with ECONNREFUSED if nothing listens, with EACCES if another user's process does,
// and with ETIMEDOUT after `limit` without news, unless that is zero.
Result<Answer> ask(const io::Address& at, std::string_view line, Nanos limit);
// Also fails with ECONNREFUSED if some other process has taken that process's name.
Result<std::string> ask_process(pid_t process, std::string_view line, Nanos limit = 5 * kSecond);

}  // namespace spindle::monitor
