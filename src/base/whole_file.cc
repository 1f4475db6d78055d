#include "base/whole_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/fd.h"

namespace spindle {

Result<std::string> read_whole_file(const std::string& path) {
  constexpr size_t kSmallestRead = 4096;
  const Fd file(retry_interrupted([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }));
  if (!file) return fail(Error::file(errno, "open", path));
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) return fail(Error::file(errno, "fstat"));

  std::string text(std::max<size_t>(status.st_size + 1, kSmallestRead), '\0');
  size_t used = 0;
  for (;;) {
    const ssize_t count =
        retry_interrupted([&] { return ::read(file.get(), &text[used], text.size() - used); });
    if (count < 0) return fail(Error::file(errno, "read"));
    if (count == 0) break;
    used += count;
    if (used == text.size()) text.resize(2 * used);
  }
  text.resize(used);
  return text;
}

Result<std::string> read_text_file(const std::string& path) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  Result<std::string> text = read_whole_file(path);
  if (!text) return text;
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF")) {
    return fail(Error::plain("ERR_ENCODING_NOT_SUPPORTED",
                             path + " is saved as UTF-16. Save it as UTF-8."));
  }
  if (text->starts_with(kMark)) text->erase(0, kMark.size());
  return text;
}

Result<void> write_whole_file(const std::string& path, std::string_view text) {
  const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) return fail(Error::file(errno, "open", path));
  return write_fully(file.get(), text).transform_error([&](const Error& error) {
    return Error::file(error.number(), "write", path);
  });
}

}  // namespace spindle
