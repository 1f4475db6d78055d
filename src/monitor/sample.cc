#include "monitor/sample.h"

#include <v8-debug.h>

#include <cctype>
#include <unordered_map>

#include "engine/convert.h"

namespace spindle::monitor {
namespace {

constexpr int kMostFrames = 48;
constexpr size_t kLongestPath = 200;

struct Script {
  std::string path;
  std::shared_ptr<const std::string> map_url;
};

// An inline source map can be megabytes long, so each script's is copied once.
struct Scripts {
  static constexpr size_t kMost = 4096;
  std::unordered_map<int, Script> by_id;
};

std::string text_of(Realm& realm, js::Value value) {
  return !value.IsEmpty() && value->IsString() ? js::to_utf8(realm, value.As<v8::String>()) : "";
}

const Script& script_of(Realm& realm, v8::Local<v8::StackFrame> frame) {
  auto& known = realm.state<Scripts>().by_id;
  if (known.size() == Scripts::kMost) known.clear();
  const auto [entry, is_new] = known.try_emplace(frame->GetScriptId());
  if (is_new) {
    entry->second.path = path_of_script(text_of(realm, frame->GetScriptNameOrSourceURL()));
    std::string url = text_of(realm, frame->GetScriptSourceMappingURL());
    if (!url.empty()) entry->second.map_url = std::make_shared<std::string>(std::move(url));
  }
  return entry->second;
}

// V8 shows no frame for its own built-ins, but a frame that is in a call stands at the callee's
// name.
std::string callee_of(Realm& realm, v8::Local<v8::StackFrame> frame) {
  constexpr int kBefore = 5;
  constexpr int kAfter = 24;
  const v8::Local<v8::String> source = frame->GetScriptSource();
  const int position = frame->GetSourcePosition();
  if (source.IsEmpty() || position < 0 || position >= source->Length()) return {};
  const int start = std::max(0, position - kBefore);
  std::string text(std::min(source->Length(), position + kAfter) - start, '\0');
  source->WriteOneByteV2(realm.isolate(), start, text.size(),
                         reinterpret_cast<uint8_t*>(text.data()));

  const size_t first = position - start;
  size_t end = first;
  while (end < text.size() && std::isalpha(static_cast<uint8_t>(text[end])) != 0) ++end;
  if (first == 0 || text[first - 1] != '.' || end == text.size() || text[end] != '(') return {};
  return text.starts_with("JSON.") ? text.substr(0, end) : text.substr(first, end - first);
}

// The async context's entry for a request has its method as the key: see http's request_frame.ts.
js::Value request_entry(Realm& realm) {
  js::Value entry = realm.isolate()->GetContinuationPreservedEmbedderDataV2().As<v8::Value>();
  for (; !entry.IsEmpty() && entry->IsObject(); entry = js::property_of(realm, entry, "rest")) {
    const js::Value key = js::property_of(realm, entry, "storage");
    if (!key.IsEmpty() && key->IsString()) return entry;
  }
  return {};
}

std::string path_in(std::string_view target) {
  target = target.substr(0, target.find_first_of("?#"));
  // A proxy's absolute target may hold a password.
  if (const size_t scheme = target.find("://");
      !target.starts_with('/') && scheme != std::string::npos) {
    target = target.substr(std::min(target.size(), target.find('/', scheme + 3)));
  }
  return std::string(target.substr(0, kLongestPath));
}

}  // namespace

Sample take_sample(Realm& realm) {
  v8::Isolate* isolate = realm.isolate();
  const v8::HandleScope handles(isolate);
  Sample sample;
  const auto trace =
      v8::StackTrace::CurrentStackTrace(isolate, kMostFrames, v8::StackTrace::kDetailed);
  for (int index = 0; index < trace->GetFrameCount(); ++index) {
    const v8::Local<v8::StackFrame> frame = trace->GetFrame(isolate, index);
    const Script& script = script_of(realm, frame);
    if (index == 0) sample.callee = callee_of(realm, frame);
    sample.stack.push_back({text_of(realm, frame->GetFunctionName()), script.path,
                            frame->GetLineNumber(), frame->GetColumn(), script.map_url});
  }
  if (const js::Value request = request_entry(realm); !request.IsEmpty()) {
    sample.method = text_of(realm, js::property_of(realm, request, "storage"));
    sample.path = path_in(text_of(realm, js::property_of(realm, request, "store")));
  }
  return sample;
}

std::optional<Frame> frame_of(Realm& realm, v8::Local<v8::Function> function) {
  if (function->GetScriptLineNumber() < 0) return std::nullopt;
  const v8::ScriptOrigin origin = function->GetScriptOrigin();
  const std::string url = text_of(realm, origin.SourceMapUrl());
  return Frame{text_of(realm, function->GetDebugName()),
               path_of_script(text_of(realm, origin.ResourceName())),
               function->GetScriptLineNumber() + 1, function->GetScriptColumnNumber() + 1,
               url.empty() ? nullptr : std::make_shared<std::string>(url)};
}

bool is_serving_request(Realm& realm) { return !request_entry(realm).IsEmpty(); }

}  // namespace spindle::monitor
