#pragma once

#include <cmath>

#include "engine/binding_table.h"
#include "engine/blocking_call.h"
#include "engine/callback.h"
#include "engine/convert.h"
#include "engine/wrapped.h"

// Makes rows of a binding table from plain C++ functions. Their signatures decide the conversions
// (engine/convert.h) and the TypeScript declarations. A first parameter `Realm&` is supplied, and
// a parameter may also be a `std::string_view`, or a reference to a `Wrapped` type.
namespace spindle::js {

using CallInfo = v8::FunctionCallbackInfo<v8::Value>;

namespace detail {

void throw_wrong_argument(Realm& realm, int index);

// Holds one argument for the length of a call.
template <class T>
struct Parameter {
  static constexpr const TypeInfo& kType = Convert<T>::kType;
  bool load(Realm& realm, Value value) { return from_js(realm, value, held); }
  T&& get() { return std::move(held); }
  T held{};
};

template <>
struct Parameter<Realm> {
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kAbsent};
  bool load(Realm& realm, Value /*value*/) {
    held = &realm;
    return true;
  }
  Realm& get() const { return *held; }
  Realm* held = nullptr;
};

template <std::derived_from<Wrapped> T>
struct Parameter<T> : Parameter<T*> {
  T& get() { return *this->held; }
};

// Short text needs no allocation, and bytes are borrowed.
template <>
struct Parameter<std::string_view> {
  static constexpr const TypeInfo& kType = Convert<std::string_view>::kType;
  Parameter() {}  // NOLINT(modernize-use-equals-default): that would zero `room` for every call.
  bool load(Realm& realm, Value value);
  std::string_view get() const { return text; }

  std::string_view text;
  std::string spilled;
  char room[1536];
};

template <class T>
using ParameterFor = Parameter<std::remove_cvref_t<T>>;

template <size_t Index, class P>
struct Indexed {
  P parameter;
};

template <class T>
concept NumberResult = std::same_as<T, Result<double>> || std::same_as<T, Result<size_t>>;

// A small whole number is returned as it is, with no call into V8 for a handle.
template <class T>
void set_result(Realm& realm, const CallInfo& info, T&& result) {
  using Plain = std::remove_cvref_t<T>;
  if constexpr (std::same_as<Plain, bool> || (std::integral<Plain> && sizeof(Plain) >= 4)) {
    info.GetReturnValue().Set(result);
  } else if constexpr (std::same_as<Plain, double>) {
    const int32_t whole = result > 0 && result < INT32_MAX ? static_cast<int32_t>(result) : 0;
    const bool is_exact = whole == result && !std::signbit(result);
    is_exact ? info.GetReturnValue().Set(whole) : info.GetReturnValue().Set(result);
  } else if constexpr (NumberResult<Plain>) {
    result ? set_result(realm, info, *result) : throw_error(realm, result.error());
  } else if (const Value value = to_js(realm, std::forward<T>(result)); !value.IsEmpty()) {
    info.GetReturnValue().Set(value);
  }
}

template <class R, class Indices, class... A>
struct Caller;

template <class R, size_t... I, class... A>
struct Caller<R, std::index_sequence<I...>, A...> : Indexed<I, ParameterFor<A>>... {
  static constexpr int kSupplied = (0 + ... + int{std::same_as<A, Realm&>});
  static constexpr std::array<const TypeInfo*, sizeof...(A) + 1> kParts{
      &Convert<std::remove_cvref_t<R>>::kType, &ParameterFor<A>::kType...};
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kFunction, .parts = kParts};

  template <size_t Index, class P>
  static P& at(Indexed<Index, P>& slot) {
    return slot.parameter;
  }

  bool load(Realm& realm, const CallInfo& info) {
    int index = -kSupplied - 1;
    if ((at<I>(*this).load(realm, info[++index]) && ...)) [[likely]] {
      return true;
    }
    throw_wrong_argument(realm, index);
    return false;
  }

  template <auto Function, class... Self>
  R apply(Self&... self) {
    if constexpr (sizeof...(Self) == 0) {
      return Function(at<I>(*this).get()...);
    } else {
      return ((self.*Function), ...)(at<I>(*this).get()...);
    }
  }
};

template <class Self, class R, class... A>
struct SignatureOf {
  using Receiver = Self;
  using Return = R;
  using Call = Caller<R, std::index_sequence_for<A...>, A...>;
  template <class Last>
  using CallWith = Caller<void, std::make_index_sequence<sizeof...(A) + 1>, A..., Last>;
  static constexpr int kArity = sizeof...(A);
  static constexpr bool kBorrows =
      (... || (std::same_as<A, std::string_view> || std::same_as<A, ByteView> ||
               std::same_as<A, ByteSpan> || std::same_as<A, Realm&> ||
               std::derived_from<std::remove_cvref_t<std::remove_pointer_t<A>>, Wrapped>));
};

template <class R, class... A>
SignatureOf<void, R, A...> signature_of(R (*)(A...));
template <class C, class R, class... A>
SignatureOf<C, R, A...> signature_of(R (C::*)(A...));
template <class C, class R, class... A>
SignatureOf<C, R, A...> signature_of(R (C::*)(A...) const);

template <auto Function>
using Signature = decltype(signature_of(Function));

template <auto Function>
void invoke(const CallInfo& info) {
  using S = Signature<Function>;
  Realm& realm = Realm::of(info.GetIsolate());
  typename S::Call call;
  if (!call.load(realm, info)) return;
  const auto run = [&]() -> decltype(auto) {
    if constexpr (std::is_void_v<typename S::Receiver>) {
      return call.template apply<Function>();
    } else {
      return call.template apply<Function>(
          static_cast<S::Receiver&>(unwrap_receiver(info.GetIsolate(), info.This())));
    }
  };
  if constexpr (std::is_void_v<typename S::Return>) {
    run();
  } else {
    set_result(realm, info, run());
  }
}

template <auto Function>
void invoke_blocking(const CallInfo& info) {
  const BlockingCall blocking(Realm::of(info.GetIsolate()));
  if (!blocking.is_refused()) invoke<Function>(info);
}

template <auto Function>
using DoneFor = Done<typename Signature<Function>::Return::value_type>;

template <auto Function, Work Kind>
void invoke_pooled(const CallInfo& info) {
  using S = Signature<Function>;
  static_assert(!S::kBorrows, "work on the pool must own its arguments");
  Realm& realm = Realm::of(info.GetIsolate());
  typename S::Call call;
  DoneFor<Function> done;
  if (!call.load(realm, info)) return;
  if (!done.assign(realm, info[S::kArity])) return throw_wrong_argument(realm, S::kArity);
  realm.loop().offload(
      Kind, [call = std::move(call)]() mutable { return call.template apply<Function>(); },
      std::move(done));
}

template <auto Function>
constexpr Member row(const char* name, v8::FunctionCallback callback) {
  using S = Signature<Function>;
  return {.kind = std::is_void_v<typename S::Receiver> ? Member::Kind::kFunction
                                                       : Member::Kind::kMethod,
          .name = name,
          .type = &S::Call::kType,
          .callback = callback};
}

}  // namespace detail

template <auto Function>
constexpr Member function(const char* name) {
  return detail::row<Function>(name, detail::invoke<Function>);
}

// A wrapped type. The rows of its methods follow this one directly.
template <std::derived_from<Wrapped> T>
constexpr Member type(const char* name) {
  return {.kind = Member::Kind::kType, .name = name, .type = &Convert<T*>::kType};
}

template <auto Method>
constexpr Member method(const char* name) {
  return function<Method>(name);
}

// A function or method that can hold the loop for long: the native half of a `...Sync` API.
template <auto Function>
constexpr Member blocking(const char* name) {
  return detail::row<Function>(name, detail::invoke_blocking<Function>);
}

// Runs a function that returns a `Result` on the thread pool. A script passes all of its arguments
// and then an `(error, value)` callback. The same function can also be a `blocking` row.
template <auto Function, Work Kind>
constexpr Member pooled(const char* name) {
  using Call = detail::Signature<Function>::template CallWith<detail::DoneFor<Function>>;
  return {.kind = Member::Kind::kFunction,
          .name = name,
          .type = &Call::kType,
          .callback = detail::invoke_pooled<Function, Kind>};
}

template <class T>
constexpr Member constant(const char* name, T value) {
  return {.kind = Member::Kind::kConstant, .name = name, .value = static_cast<double>(value)};
}

}  // namespace spindle::js
