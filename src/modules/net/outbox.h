#pragma once

#include <string>

#include "engine/convert.h"
#include "io/stream.h"

namespace spindle::net {

// Collects a script's strings and buffers for one write: `realm.state<Outbox>()`. Small ones are
// joined, so that one `send` takes them; large ones are not copied.
class Outbox {
 public:
  explicit Outbox(Realm& realm) : realm_(realm) {}

  // A string, as UTF-8 or as one byte for each character, or a view. Others are ignored.
  void add(js::Value data, bool is_latin1);
  void add(std::string_view text);

  // Empties the outbox into `write(pieces)`, and returns what that does.
  template <class Write>
  Result<void> send(Write write) {
    seal();
    Result<void> outcome = has_failed_ ? fail(Error::system(ENOBUFS, "write")) : write(pieces_);
    clear();
    return outcome;
  }
  // Returns how many bytes the stream has queued. With no stream it fails.
  Result<double> send_to(io::Stream* stream);

 private:
  static constexpr size_t kJoinedSize = 128 * 1024;
  static constexpr size_t kLarge = 16 * 1024;

  void add_string(v8::Local<v8::String> text, bool is_latin1);
  char* reserve(size_t size);
  void seal();
  void clear();

  Realm& realm_;
  std::vector<io::Piece> pieces_;
  std::unique_ptr<char[]> joined_ = std::make_unique_for_overwrite<char[]>(kJoinedSize);
  size_t sealed_ = 0;
  size_t used_ = 0;
  bool has_failed_ = false;
};

}  // namespace spindle::net
