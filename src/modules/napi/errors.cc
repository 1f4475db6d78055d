// Node-API: statuses, exceptions and fatal errors.
#include <cstdlib>
#include <cstring>

#include "base/fd.h"
#include "modules/napi/env.h"

using namespace spindle::napi;

namespace {

// By status. Addons pass these on as the messages of their errors.
constexpr std::array<const char*, napi_cannot_run_js + 1> kStatusMessages{
    nullptr,
    "Invalid argument",
    "An object was expected",
    "A string was expected",
    "A string or symbol was expected",
    "A function was expected",
    "A number was expected",
    "A boolean was expected",
    "An array was expected",
    "Unknown failure",
    "An exception is pending",
    "The async work item was cancelled",
    "napi_escape_handle already called on scope",
    "Invalid handle scope usage",
    "Invalid callback scope usage",
    "Thread-safe function queue is full",
    "Thread-safe function handle is closing",
    "A bigint was expected",
    "A date was expected",
    "An arraybuffer was expected",
    "A detachable arraybuffer was expected",
    "Main thread would deadlock",
    "External buffers are not allowed",
    "Cannot run JavaScript",
};

using MakeError = Value (*)(v8::Local<v8::String> message, Value options);

napi_status create_error(napi_env env, MakeError make, napi_value code, napi_value message,
                         napi_value* result) {
  return answer(env, given(message, result), [&] {
    if (!local(message)->IsString() || (given(code) && !local(code)->IsString())) {
      return napi_string_expected;
    }
    const Value error = make(local<v8::String>(message), {});
    if (given(code) && !error.IsEmpty()) {
      // This fails only while the realm is being stopped, when nobody will read the code.
      std::ignore = error.As<v8::Object>()->CreateDataProperty(
          env->context(), spindle::js::name(env->realm, "code"), local(code));
    }
    return give(result, error);
  });
}

napi_status throw_error(napi_env env, MakeError make, const char* code, const char* message) {
  napi_value code_text = nullptr;
  napi_value message_text = nullptr;
  napi_value error = nullptr;
  napi_status status = napi_create_string_utf8(env, message, NAPI_AUTO_LENGTH, &message_text);
  if (status == napi_ok && given(code)) {
    status = napi_create_string_utf8(env, code, NAPI_AUTO_LENGTH, &code_text);
  }
  if (status == napi_ok) status = create_error(env, make, code_text, message_text, &error);
  return status == napi_ok ? napi_throw(env, error) : status;
}

std::string text_of(const char* text, size_t length) {
  if (text == nullptr) return {};
  return {text, length == NAPI_AUTO_LENGTH ? std::strlen(text) : length};
}

}  // namespace

napi_status napi_get_last_error_info(napi_env env, const napi_extended_error_info** result) {
  if (!given(env, result)) return napi_invalid_arg;
  env->last_error = {.error_message = kStatusMessages[env->last_status],
                     .error_code = env->last_status};
  return give(result, &env->last_error);
}

// While the realm is ending the error is dropped, with success: the common C++ wrapper aborts the
// process when it cannot throw.
napi_status napi_throw(napi_env env, napi_value error) {
  return answer(env, given(error), [&] {
    if (!env->can_run_scripts()) return napi_ok;
    if (!env->exception.IsEmpty()) return napi_pending_exception;
    env->exception.Reset(env->isolate, local(error));
    return napi_ok;
  });
}

napi_status napi_is_exception_pending(napi_env env, bool* result) {
  return answer(env, given(result), [&] { return give(result, !env->exception.IsEmpty()); });
}

napi_status napi_get_and_clear_last_exception(napi_env env, napi_value* result) {
  return answer(env, given(result), [&] {
    const Value error = env->take_exception();
    return give(result, error.IsEmpty() ? Value(v8::Undefined(env->isolate)) : error);
  });
}

napi_status napi_fatal_exception(napi_env env, napi_value err) {
  return attempt(env, given(err), [&] {
    env->report_uncaught(local(err));
    return napi_ok;
  });
}

void napi_fatal_error(const char* location, size_t location_len, const char* message,
                      size_t message_len) {
  std::ignore =
      spindle::write_fully(STDERR_FILENO, "FATAL ERROR: " + text_of(location, location_len) + " " +
                                              text_of(message, message_len) + "\n");
  std::abort();
}

napi_status napi_create_error(napi_env env, napi_value code, napi_value msg, napi_value* result) {
  return create_error(env, v8::Exception::Error, code, msg, result);
}

napi_status napi_throw_error(napi_env env, const char* code, const char* msg) {
  return throw_error(env, v8::Exception::Error, code, msg);
}

napi_status napi_create_type_error(napi_env env, napi_value code, napi_value msg,
                                   napi_value* result) {
  return create_error(env, v8::Exception::TypeError, code, msg, result);
}

napi_status napi_throw_type_error(napi_env env, const char* code, const char* msg) {
  return throw_error(env, v8::Exception::TypeError, code, msg);
}

napi_status napi_create_range_error(napi_env env, napi_value code, napi_value msg,
                                    napi_value* result) {
  return create_error(env, v8::Exception::RangeError, code, msg, result);
}

napi_status napi_throw_range_error(napi_env env, const char* code, const char* msg) {
  return throw_error(env, v8::Exception::RangeError, code, msg);
}

napi_status node_api_create_syntax_error(napi_env env, napi_value code, napi_value msg,
                                         napi_value* result) {
  return create_error(env, v8::Exception::SyntaxError, code, msg, result);
}

napi_status node_api_throw_syntax_error(napi_env env, const char* code, const char* msg) {
  return throw_error(env, v8::Exception::SyntaxError, code, msg);
}
