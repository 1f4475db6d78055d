#pragma once

#include "engine/convert.h"

namespace spindle::js {

// The AsyncLocalStorage frame that was current when this was made.
class AsyncContext {
 public:
  AsyncContext() = default;
  explicit AsyncContext(Realm& realm);

  // Empty if there was none. Pass it to `Realm::enter`.
  Value frame(Realm& realm) const { return frame_.Get(realm.isolate()); }

 private:
  v8::Global<v8::Value> frame_;
};

// A script's function, with the async context in which it was handed over. It keeps the function
// alive, so it belongs in a resource or a completion, never in a wrapper, and stays on its loop.
class StoredFunction {
 public:
  explicit operator bool() const { return !function_.IsEmpty(); }
  bool assign(Realm& realm, Value value);
  // From now on `wrap(function)` is stored in place of each function. An empty one ends that.
  static void wrap_all(Realm& realm, v8::Local<v8::Function> wrap);

 protected:
  // Goes through `Realm::enter`. The function may destroy this object.
  void enter(std::span<Value> arguments) const;
  void enter_with(const Error& error) const;

  Realm* realm_ = nullptr;

 private:
  v8::Global<v8::Function> function_;
  AsyncContext context_;
};

// Call it from the loop, as often as needed. An empty one does nothing.
template <class... Arguments>
class Callback : public StoredFunction {
 public:
  void operator()(Arguments... arguments) const {
    if (!*this || realm_->is_stopping()) return;
    const v8::HandleScope handles(realm_->isolate());
    std::array<Value, sizeof...(Arguments)> values{to_js(*realm_, std::move(arguments))...};
    enter(values);
  }
};

// Node's `(error, value)` callback.
template <class T>
class Done : public StoredFunction {
 public:
  void operator()(Result<T> result) const {
    if (!*this || realm_->is_stopping()) return;
    const v8::HandleScope handles(realm_->isolate());
    if (!result) return enter_with(result.error());
    std::array<Value, 2> values{v8::Null(realm_->isolate())};
    if constexpr (std::is_void_v<T>) {
      enter(std::span(values).first(1));
    } else {
      size_t count = values.size();
      {
        // A value too large for JavaScript is the operation's failure.
        const v8::TryCatch catcher(realm_->isolate());
        values[1] = to_js(*realm_, std::move(*result));
        if (values[1].IsEmpty()) {
          values[0] = catcher.Exception();
          count = 1;
        }
      }
      enter(std::span(values).first(count));
    }
  }
};

struct ConvertStoredFunction {
  static bool read(Realm& realm, Value value, StoredFunction& out) {
    return out.assign(realm, value);
  }
};

template <class... Arguments>
struct Convert<Callback<Arguments...>> : ConvertStoredFunction {
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kCallback,
                                  .parts = kTypesOf<Arguments...>};
};

template <class T>
struct Convert<Done<T>> : ConvertStoredFunction {
  static constexpr TypeInfo kType{.shape = TypeInfo::Shape::kDone, .parts = kTypesOf<T>};
};

}  // namespace spindle::js
