#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spindle::http1 {

// Boost.Beast's parser, for one message after another, behind an interface free of Boost. It is
// more trusting than Node in places and less in others: use it through `Parser`.
class Scanner {
 public:
  // The fields that decide how a message is treated.
  enum class Role : uint8_t { kOther, kContentLength, kTransferEncoding, kUpgrade, kHost, kExpect };

  struct Field {
    uint8_t id;  // An index into `known_names`, or zero.
    Role role;
    std::string_view name;
    std::string_view value;
  };

  // Views are of the input, except the value of a folded field. Returning false refuses the line.
  class Sink {
   public:
    virtual bool on_request_line(std::string_view method, std::string_view target, int minor) = 0;
    virtual bool on_status_line(int status, std::string_view reason, int minor) = 0;
    virtual bool on_field(const Field& field) = 0;
    virtual void on_chunk_size(uint64_t size) = 0;
    // `ends_chunk` says that a chunk's size line comes next.
    virtual void on_body(std::string_view bytes, bool ends_chunk) = 0;

   protected:
    ~Sink() = default;
  };

  enum class Outcome : uint8_t { kProgress, kNeedMore, kRefused };

  static std::unique_ptr<Scanner> create(bool reads_requests, Sink& sink);
  // The names of common fields, in lower case, by id.
  static std::vector<std::string> known_names();
  virtual ~Scanner() = default;

  virtual void begin_message(bool skips_body) = 0;
  // Takes from `input` the head's whole lines, or one step of the body. A refused line is left in
  // `input`, and scanning can go on with another in its place.
  virtual Outcome scan(std::string_view& input) = 0;

  struct Framing {
    bool is_chunked;
    bool ends_at_close;
    bool keeps_alive;
    bool asks_to_upgrade;
  };
  virtual bool has_head() const = 0;
  virtual bool is_done() const = 0;
  // Needs the head.
  virtual Framing framing() const = 0;
};

}  // namespace spindle::http1
