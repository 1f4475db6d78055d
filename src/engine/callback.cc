#include "engine/callback.h"

namespace spindle::js {

namespace {

struct Wrapping {
  v8::Global<v8::Function> wrap;
};

}  // namespace

void StoredFunction::wrap_all(Realm& realm, v8::Local<v8::Function> wrap) {
  realm.state<Wrapping>().wrap.Reset(realm.isolate(), wrap);
}

AsyncContext::AsyncContext(Realm& realm) {
  const Value frame = realm.isolate()->GetContinuationPreservedEmbedderDataV2().As<v8::Value>();
  if (!frame->IsUndefined()) frame_.Reset(realm.isolate(), frame);
}

bool StoredFunction::assign(Realm& realm, Value value) {
  if (!value->IsFunction()) return false;
  if (const auto& wrap = realm.state<Wrapping>().wrap; !wrap.IsEmpty()) [[unlikely]] {
    if (!wrap.Get(realm.isolate())->Call(realm.context(), value, 1, &value).ToLocal(&value))
      return false;
  }
  realm_ = &realm;
  function_.Reset(realm.isolate(), value.As<v8::Function>());
  context_ = AsyncContext(realm);
  return true;
}

void StoredFunction::enter(std::span<Value> arguments) const {
  if (std::ranges::any_of(arguments, &Value::IsEmpty)) return;
  v8::Isolate* isolate = realm_->isolate();
  realm_->enter(function_.Get(isolate), v8::Undefined(isolate), arguments, context_.frame(*realm_));
}

void StoredFunction::enter_with(const Error& error) const {
  Value argument = to_js(*realm_, error);
  enter({&argument, 1});
}

}  // namespace spindle::js
