#include "engine/clone.h"

#include <v8-value-serializer.h>

#include <cstring>

#include "engine/plain_reader.h"
#include "engine/plain_writer.h"

namespace spindle {
namespace {

constexpr Export kCloneError{"#internal/cloning", "cloneError"};
constexpr Export kDescribeHost{"#internal/cloning", "describeHost"};
constexpr Export kReviveHost{"#internal/cloning", "reviveHost"};

struct HostMark {
  explicit HostMark(Realm& realm)
      : symbol(realm.isolate(),
               v8::Symbol::For(realm.isolate(), js::name(realm, "spindle.clone"))) {}
  v8::Global<v8::Symbol> symbol;
};

class Writer final : public v8::ValueSerializer::Delegate {
 public:
  Writer(Realm& realm, js::Value transferred)
      : realm_(realm),
        transferred_(transferred),
        mark_(realm.state<HostMark>().symbol.Get(realm.isolate())),
        serializer_(realm.isolate(), this) {}

  Result<Message> write(js::Value value, std::span<const v8::Local<v8::ArrayBuffer>> buffers) {
    for (uint32_t index = 0; index < buffers.size(); ++index) {
      serializer_.TransferArrayBuffer(index, buffers[index]);
    }
    serializer_.WriteHeader();
    if (serializer_.WriteValue(realm_.context(), value).IsNothing()) return fail(Error::thrown());
    // Only now, because a getter may have detached one.
    for (const v8::Local<v8::ArrayBuffer> buffer : buffers) {
      if (buffer->IsDetachable() && !buffer->WasDetached()) continue;
      return refuse_clone(
          realm_,
          js::to_js(realm_, std::string_view("Cannot transfer object of unsupported type.")));
    }
    for (const v8::Local<v8::ArrayBuffer> buffer : buffers) {
      message_.attach().moved_buffers.push_back(buffer->GetBackingStore());
      if (buffer->Detach({}).IsNothing()) return fail(Error::thrown());
    }
    const auto [memory, size] = serializer_.Release();
    if (memory == room_.data()) {
      message_.set_payload({memory, size});
    } else {
      message_.set_payload(std::shared_ptr<uint8_t>(memory, std::free), size);
    }
    return std::move(message_);
  }

 private:
  void ThrowDataCloneError(v8::Local<v8::String> text) override { refuse_clone(realm_, text); }
  bool HasCustomHostObject(v8::Isolate* /*isolate*/) override { return true; }

  v8::Maybe<bool> IsHostObject(v8::Isolate* /*isolate*/, v8::Local<v8::Object> object) override {
    return object->Has(realm_.context(), mark_);
  }

  v8::Maybe<bool> WriteHostObject(v8::Isolate* /*isolate*/, v8::Local<v8::Object> object) override {
    std::array<js::Value, 2> arguments{object, transferred_};
    js::Value description;
    if (!realm_.call(kDescribeHost, arguments).ToLocal(&description)) return v8::Nothing<bool>();
    return serializer_.WriteValue(realm_.context(), description);
  }

  v8::Maybe<uint32_t> GetSharedArrayBufferId(v8::Isolate* /*isolate*/,
                                             v8::Local<v8::SharedArrayBuffer> buffer) override {
    auto& stores = message_.attach().shared_buffers;
    stores.push_back(buffer->GetBackingStore());
    return v8::Just(static_cast<uint32_t>(stores.size() - 1));
  }

  v8::Maybe<uint32_t> GetWasmModuleTransferId(v8::Isolate* /*isolate*/,
                                              v8::Local<v8::WasmModuleObject> module) override {
    auto& modules = message_.attach().wasm_modules;
    modules.push_back(module->GetCompiledModule());
    return v8::Just(static_cast<uint32_t>(modules.size() - 1));
  }

  // V8's first request is for 65 bytes, so a small message never leaves `room_`.
  void* ReallocateBufferMemory(void* old, size_t size, size_t* granted) override {
    if (old == nullptr && size <= room_.size()) {
      *granted = room_.size();
      return room_.data();
    }
    *granted = size;
    if (old != room_.data()) return std::realloc(old, size);
    void* larger = std::malloc(size);
    return larger != nullptr ? std::memcpy(larger, old, room_.size()) : nullptr;
  }

  void FreeBufferMemory(void* memory) override {
    if (memory != room_.data()) std::free(memory);
  }

  Realm& realm_;
  js::Value transferred_;
  v8::Local<v8::Symbol> mark_;
  Message message_;
  std::array<uint8_t, Message::kInlineBytes> room_;
  v8::ValueSerializer serializer_;
};

// Makes objects of the current context.
class Reader final : public v8::ValueDeserializer::Delegate {
 public:
  Reader(Realm& realm, const Message& message, js::Value transferred)
      : realm_(realm),
        context_(realm.isolate()->GetCurrentContext()),
        attachments_(message.attachments()),
        transferred_(transferred),
        deserializer_(realm.isolate(), message.payload().data(), message.payload().size(), this) {}

  js::Value read() {
    if (attachments_ != nullptr) {
      for (uint32_t index = 0; index < attachments_->moved_buffers.size(); ++index) {
        deserializer_.TransferArrayBuffer(
            index, v8::ArrayBuffer::New(realm_.isolate(), attachments_->moved_buffers[index]));
      }
    }
    if (deserializer_.ReadHeader(context_).IsNothing()) return {};
    return deserializer_.ReadValue(context_).FromMaybe(js::Value());
  }

 private:
  v8::MaybeLocal<v8::Object> ReadHostObject(v8::Isolate* isolate) override {
    std::array<js::Value, 2> arguments{js::Value(), transferred_};
    if (!deserializer_.ReadValue(context_).ToLocal(arguments.data())) return {};
    const v8::Isolate::AllowJavascriptExecutionScope allowed(isolate);
    // Of the built-in classes, a context of vm's has only the port, which a number stands for.
    if (context_ != realm_.context() && !arguments[0]->IsNumber()) {
      js::throw_error(realm_, Error::plain("ERR_MESSAGE_TARGET_CONTEXT_UNAVAILABLE",
                                           "A message object could not be deserialized "
                                           "successfully in the target vm.Context"));
      return {};
    }
    js::Value revived;
    if (!realm_.call(kReviveHost, arguments).ToLocal(&revived)) return {};
    return revived->ToObject(realm_.context());
  }

  v8::MaybeLocal<v8::SharedArrayBuffer> GetSharedArrayBufferFromId(v8::Isolate* isolate,
                                                                   uint32_t id) override {
    return v8::SharedArrayBuffer::New(isolate, attachments_->shared_buffers[id]);
  }

  v8::MaybeLocal<v8::WasmModuleObject> GetWasmModuleFromId(v8::Isolate* isolate,
                                                           uint32_t id) override {
    return v8::WasmModuleObject::FromCompiledModule(isolate, attachments_->wasm_modules[id]);
  }

  Realm& realm_;
  v8::Local<v8::Context> context_;
  const Message::Attachments* attachments_;
  js::Value transferred_;
  v8::ValueDeserializer deserializer_;
};

}  // namespace

Result<Message> serialize(Realm& realm, js::Value value, js::Value transferred,
                          std::span<const v8::Local<v8::ArrayBuffer>> buffers) {
  if (Message plain; buffers.empty() && write_plain(realm, value, plain)) return plain;
  return Writer(realm, transferred).write(value, buffers);
}

js::Value deserialize(Realm& realm, const Message& message, js::Value transferred) {
  if (message.attachments() == nullptr) {
    if (const js::Value plain = read_plain(realm, message.payload()); !plain.IsEmpty())
      return plain;
  }
  return Reader(realm, message, transferred).read();
}

std::unexpected<Error> refuse_clone(Realm& realm, js::Value message) {
  js::Value error;
  if (realm.call(kCloneError, {&message, 1}).ToLocal(&error))
    realm.isolate()->ThrowException(error);
  return fail(Error::thrown());
}

}  // namespace spindle
