#include "base/result.h"

#include <cerrno>

#include "base/errno_names.h"

namespace spindle {

struct Error::Details {
  std::string code;
  std::string message;  // For a system error, the text that follows the call's name.
  std::vector<Property> properties;
};

Error::Error(Kind kind, int number, const char* syscall)
    : kind_(kind), number_(number), syscall_(syscall) {}

Error::Error(const Error& other)
    : kind_(other.kind_),
      number_(other.number_),
      syscall_(other.syscall_),
      details_(other.details_ ? std::make_unique<Details>(*other.details_) : nullptr) {}

Error::Error(Error&& other) noexcept = default;
Error& Error::operator=(Error&& other) noexcept = default;
Error::~Error() = default;

Error& Error::operator=(const Error& other) {
  *this = Error(other);
  return *this;
}

Error::Details& Error::details() {
  if (!details_) details_ = std::make_unique<Details>();
  return *details_;
}

Error Error::system(int number, const char* syscall) { return {Kind::kSystem, number, syscall}; }
Error Error::file(int number, const char* syscall) { return {Kind::kFile, number, syscall}; }

Error Error::file(int number, const char* syscall, std::string_view path) {
  Error error = file(number, syscall).with("path", path);
  error.details().message.append(" '").append(path).append("'");
  return error;
}

Error Error::file(int number, const char* syscall, std::string_view path, std::string_view dest) {
  Error error = file(number, syscall, path).with("dest", dest);
  error.details().message.append(" -> '").append(dest).append("'");
  return error;
}

Error Error::network(int number, const char* syscall, std::string_view address, int port) {
  Error error = Error(Kind::kNetwork, number, syscall).with("address", address);
  error.details().message.append(" ").append(address);
  if (port <= 0) return error;
  error.details().message.append(":").append(std::to_string(port));
  return std::move(error).with("port", port);
}

Error Error::described(Kind kind, std::string_view code, std::string_view message) {
  Error error(kind, 0, "");
  error.details().code = code;
  error.details().message = message;
  return error;
}

Error Error::plain(std::string_view code, std::string_view message) {
  return described(Kind::kPlain, code, message);
}
Error Error::type(std::string_view code, std::string_view message) {
  return described(Kind::kType, code, message);
}
Error Error::range(std::string_view code, std::string_view message) {
  return described(Kind::kRange, code, message);
}
Error Error::syntax(std::string_view code, std::string_view message) {
  return described(Kind::kSyntax, code, message);
}
Error Error::thrown() { return {Kind::kThrown, 0, ""}; }

Error Error::with(std::string_view name, std::string_view value) && {
  details().properties.emplace_back(name, std::string(value));
  return std::move(*this);
}

Error Error::with(std::string_view name, double value) && {
  details().properties.emplace_back(name, value);
  return std::move(*this);
}

std::string_view Error::code() const {
  if (number_ != 0) return describe_errno(number_).name;
  return details_ ? std::string_view(details_->code) : std::string_view();
}

std::string Error::message() const {
  std::string detail = details_ ? details_->message : std::string();
  if (number_ == 0) return detail;
  const ErrnoName& known = describe_errno(number_);
  const std::string name(known.name);
  const std::string wording(known.wording);
  if (kind_ == Kind::kFile) return name + ": " + wording + ", " + syscall_ + detail;
  // Node spells out the cause where a server cannot start, and nowhere else.
  const bool spelled_out = std::string_view(syscall_) == "listen";
  return syscall_ + (" " + name) + (spelled_out ? ": " + wording : "") + detail;
}

const std::vector<Error::Property>& Error::properties() const {
  static const std::vector<Property> kNone;
  return details_ ? details_->properties : kNone;
}

std::unexpected<Error> fail(std::string_view message) { return fail(Error::plain("", message)); }

std::unexpected<Error> fail_errno(const char* syscall) {
  return fail(Error::system(errno, syscall));
}

}  // namespace spindle
