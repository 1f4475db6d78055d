#include "engine/callback.h"

namespace spindle::js {

AsyncContext::AsyncContext(Realm& realm) {
  const Value frame = realm.isolate()->GetContinuationPreservedEmbedderDataV2().As<v8::Value>();
  if (!frame->IsUndefined()) frame_.Reset(realm.isolate(), frame);
}

bool StoredFunction::assign(Realm& realm, Value value) {
  if (!value->IsFunction()) return false;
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
