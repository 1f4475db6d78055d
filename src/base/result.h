#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace spindle {

// A failure, with what is needed to become the error that Node would throw for it.
class Error {
 public:
  // The order is shared with `fromNative` in modules/internal/system_errors.ts.
  enum class Kind : uint8_t { kSystem, kFile, kNetwork, kPlain, kType, kRange, kSyntax, kThrown };
  using Property = std::pair<std::string, std::variant<std::string, double>>;

  // `number` is a positive errno and `syscall` a string literal.
  // Reads "read ECONNRESET".
  static Error system(int number, const char* syscall);
  // Reads "ENOENT: no such file or directory, open 'path'". The paths are optional.
  static Error file(int number, const char* syscall);
  static Error file(int number, const char* syscall, std::string_view path);
  static Error file(int number, const char* syscall, std::string_view path, std::string_view dest);
  // Reads "connect ECONNREFUSED 127.0.0.1:80". A port of zero is left out.
  static Error network(int number, const char* syscall, std::string_view address, int port = 0);

  // An Error, TypeError, RangeError or SyntaxError. An empty `code` is left out.
  static Error plain(std::string_view code, std::string_view message);
  static Error type(std::string_view code, std::string_view message);
  static Error range(std::string_view code, std::string_view message);
  static Error syntax(std::string_view code, std::string_view message);

  // JavaScript has already thrown, or is being terminated: there is nothing more to report.
  static Error thrown();

  // Adds a property to the error that a script will see.
  Error with(std::string_view name, std::string_view value) &&;
  Error with(std::string_view name, double value) &&;

  Kind kind() const { return kind_; }
  int number() const { return number_; }
  const char* syscall() const { return syscall_; }
  std::string_view code() const;
  std::string message() const;
  const std::vector<Property>& properties() const;

  Error(const Error& other);
  Error(Error&& other) noexcept;
  Error& operator=(const Error& other);
  Error& operator=(Error&& other) noexcept;
  ~Error();

 private:
  struct Details;

  Error(Kind kind, int number, const char* syscall);
  static Error described(Kind kind, std::string_view code, std::string_view message);
  Details& details();

  Kind kind_;
  int number_;
  const char* syscall_;
  std::unique_ptr<Details> details_;  // Absent for a bare errno, which then costs no allocation.
};

template <class T>
using Result = std::expected<T, Error>;

inline std::unexpected<Error> fail(Error error) { return std::unexpected(std::move(error)); }

// A failure that is only a message, with no code.
std::unexpected<Error> fail(std::string_view message);

// The failure of the system call that has just set errno.
std::unexpected<Error> fail_errno(const char* syscall);

}  // namespace spindle
