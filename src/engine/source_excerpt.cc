#include "engine/source_excerpt.h"

#include <v8-message.h>

#include <algorithm>

#include "engine/convert.h"

namespace spindle {

std::string source_excerpt(Realm& realm, v8::Local<v8::Message> message) {
  constexpr int kLongestUnderline = 1020;
  v8::Local<v8::String> line;
  if (message.IsEmpty() || !message->GetSourceLine(realm.context()).ToLocal(&line)) return {};
  const int number = message->GetLineNumber(realm.context()).FromMaybe(0);
  const v8::Local<v8::Value> resource = message->GetScriptResourceName();
  if (number <= 0) return {};

  std::string text =
      resource->IsString() ? js::to_utf8(realm, resource.As<v8::String>()) : "<anonymous_script>";
  text += ":" + std::to_string(number) + "\n" + js::to_utf8(realm, line) + "\n";

  const v8::ScriptOrigin origin = message->GetScriptOrigin();
  const int shift = number - origin.LineOffset() == 1 ? origin.ColumnOffset() : 0;
  const int start = message->GetStartColumn() - shift;
  const int end = std::min(message->GetEndColumn() - shift, line->Length());
  if (start < 0 || start > end || end > kLongestUnderline) return text;
  std::vector<uint16_t> units(start);
  line->WriteV2(realm.isolate(), 0, start, units.data());
  for (const uint16_t unit : units) text += unit == '\t' ? '\t' : ' ';
  return text.append(end - start, '^') + "\n";
}

std::string describe_caught(Realm& realm, const v8::TryCatch& catcher) {
  v8::Local<v8::Value> trace;
  if (!catcher.StackTrace(realm.context()).ToLocal(&trace)) trace = catcher.Exception();
  const v8::String::Utf8Value text(realm.isolate(), trace);
  return source_excerpt(realm, catcher.Message()) + (*text != nullptr ? *text : "");
}

}  // namespace spindle
