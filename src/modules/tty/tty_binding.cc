#include "engine/binding.h"
#include "io/descriptor.h"
#include "io/terminal.h"

namespace spindle {
namespace {

Result<void> write_all(int fd, std::string_view data) {
  return write_fully(fd, data).transform_error(
      [](const Error& error) { return Error::file(error.number(), "write"); });
}

constexpr js::Member kMembers[] = {
    js::function<&io::descriptor_kind>("descriptorKind"),
    js::function<&io::terminal_size>("windowSize"),
    js::function<&io::set_terminal_raw>("setRawMode"),
    js::blocking<&write_all>("writeAll"),
};

}  // namespace

extern constexpr js::Module kTtyBinding{"tty", kMembers};

}  // namespace spindle
