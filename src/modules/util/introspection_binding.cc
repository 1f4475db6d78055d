// What the engine knows about a value or the stack, and the language cannot ask.
#include <v8-debug.h>
#include <v8-message.h>
#include <v8-promise.h>
#include <v8-proxy.h>

#include "engine/binding.h"

namespace spindle {
namespace {

struct CallSite {
  js::Value function_name;
  std::string script_id;
  js::Value script_name;
  int line;
  int column;
};

}  // namespace

template <>
constexpr auto js::kFields<CallSite> =
    std::tuple{js::field("functionName", &CallSite::function_name),
               js::field("scriptId", &CallSite::script_id),
               js::field("scriptName", &CallSite::script_name),
               js::field("lineNumber", &CallSite::line),
               js::field("columnNumber", &CallSite::column),
               js::field("column", &CallSite::column)};

namespace {

std::pair<int, js::Value> promise_details(Realm& realm, v8::Local<v8::Promise> promise) {
  if (promise->State() == v8::Promise::kPending) return {0, v8::Undefined(realm.isolate())};
  return {promise->State(), promise->Result()};
}

// Both are null once the proxy is revoked.
std::optional<std::pair<js::Value, js::Value>> proxy_parts(js::Value value) {
  if (!value->IsProxy()) return {};
  return std::pair{value.As<v8::Proxy>()->GetTarget(), value.As<v8::Proxy>()->GetHandler()};
}

// The entries of a weak collection or an iterator, flattened, and whether they are pairs.
std::pair<v8::Local<v8::Array>, bool> preview_entries(Realm& realm, v8::Local<v8::Object> object) {
  bool are_pairs = false;
  v8::Local<v8::Array> entries;
  if (!object->PreviewEntries(&are_pairs).ToLocal(&entries))
    entries = v8::Array::New(realm.isolate());
  return {entries, are_pairs};
}

v8::Local<v8::String> constructor_name(v8::Local<v8::Object> object) {
  return object->GetConstructorName();
}

// Own keys other than indices, of which a Buffer may have millions.
v8::MaybeLocal<v8::Array> named_keys(Realm& realm, v8::Local<v8::Object> object, bool enumerable) {
  return object->GetPropertyNames(realm.context(), v8::KeyCollectionMode::kOwnOnly,
                                  enumerable ? v8::ONLY_ENUMERABLE : v8::ALL_PROPERTIES,
                                  v8::IndexFilter::kSkipIndices);
}

// The script's frames, innermost first, after `skipped` of them.
std::vector<CallSite> call_sites(Realm& realm, int skipped, int count) {
  v8::Isolate* isolate = realm.isolate();
  const auto or_empty = [&](v8::Local<v8::String> text) -> js::Value {
    return text.IsEmpty() ? v8::String::Empty(isolate) : text;
  };
  const auto stack = v8::StackTrace::CurrentStackTrace(isolate, skipped + count);
  std::vector<CallSite> sites;
  for (int index = skipped; index < stack->GetFrameCount(); ++index) {
    const auto frame = stack->GetFrame(isolate, index);
    sites.push_back({or_empty(frame->GetFunctionName()), std::to_string(frame->GetScriptId()),
                     or_empty(frame->GetScriptName()), frame->GetLineNumber(), frame->GetColumn()});
  }
  return sites;
}

// The line of source at the top of an error's stack, and the column in it.
std::optional<std::pair<v8::Local<v8::String>, int>> source_line_of(Realm& realm, js::Value error) {
  const auto message = v8::Exception::CreateMessage(realm.isolate(), error);
  v8::Local<v8::String> line;
  if (!message->GetSourceLine(realm.context()).ToLocal(&line)) return {};
  return std::pair{line, message->GetStartColumn()};
}

constexpr js::Member kMembers[] = {
    js::function<&promise_details>("promiseDetails"),
    js::function<&proxy_parts>("proxyParts"),
    js::function<&preview_entries>("previewEntries"),
    js::function<&constructor_name>("constructorName"),
    js::function<&named_keys>("namedKeys"),
    js::function<&call_sites>("callSites"),
    js::function<&source_line_of>("sourceLineOf"),
};

}  // namespace

extern constexpr js::Module kIntrospectionBinding{"introspection", kMembers};

}  // namespace spindle
