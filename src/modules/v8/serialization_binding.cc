// `v8.Serializer` and `v8.Deserializer`. Each calls back into the script's object for host objects.
#include <cppgc/visitor.h>
#include <v8-cppgc.h>
#include <v8-traced-handle.h>
#include <v8-value-serializer.h>

#include "engine/binding.h"

namespace spindle {
namespace {

class Owned : public js::Wrapped {
 public:
  Owned(Realm& realm, v8::Local<v8::Object> owner)
      : realm_(realm), owner_(realm.isolate(), owner) {}

  void Trace(cppgc::Visitor* visitor) const override {
    Wrapped::Trace(visitor);
    visitor->Trace(owner_);
  }

 protected:
  // Nothing if the owner has no such method; an empty value if it threw.
  std::optional<js::Value> ask(const char* method, js::Value argument) const {
    const v8::Local<v8::Object> owner = owner_.Get(realm_.isolate());
    const js::Value function = js::property_of(realm_, owner, method);
    if (function.IsEmpty()) return js::Value();
    if (!function->IsFunction()) return std::nullopt;
    return function.As<v8::Function>()
        ->Call(realm_.context(), owner, 1, &argument)
        .FromMaybe(js::Value());
  }

  Realm& realm_;

 private:
  v8::TracedReference<v8::Object> owner_;
};

class Serializer final : public Owned, private v8::ValueSerializer::Delegate {
 public:
  Serializer(Realm& realm, v8::Local<v8::Object> owner)
      : Owned(realm, owner), writer_(realm.isolate(), this) {}
  static Serializer* create(Realm& realm, v8::Local<v8::Object> owner) {
    return js::make<Serializer>(realm, realm, owner);
  }

  void write_header() { writer_.WriteHeader(); }
  bool write_value(js::Value value) {
    return writer_.WriteValue(realm_.context(), value).FromMaybe(false);
  }
  void write_uint32(uint32_t value) { writer_.WriteUint32(value); }
  void write_uint64(uint32_t high, uint32_t low) {
    writer_.WriteUint64(uint64_t{high} << 32 | low);
  }
  void write_double(double value) { writer_.WriteDouble(value); }
  void write_bytes(ByteView bytes) { writer_.WriteRawBytes(bytes.data(), bytes.size()); }
  void transfer(uint32_t id, v8::Local<v8::ArrayBuffer> buffer) {
    writer_.TransferArrayBuffer(id, buffer);
  }
  void delegate_views(bool wanted) { writer_.SetTreatArrayBufferViewsAsHostObjects(wanted); }

  Result<Bytes> release() {
    const auto [memory, size] = writer_.Release();
    const std::unique_ptr<uint8_t, void (*)(void*)> owned(memory, std::free);
    return Bytes::copy_of({memory, size});
  }

 private:
  void ThrowDataCloneError(v8::Local<v8::String> message) override {
    const js::Value error =
        ask("_getDataCloneError", message).value_or(v8::Exception::Error(message));
    if (!error.IsEmpty()) realm_.isolate()->ThrowException(error);
  }

  v8::Maybe<bool> WriteHostObject(v8::Isolate* isolate, v8::Local<v8::Object> object) override {
    const std::optional<js::Value> answer = ask("_writeHostObject", object);
    if (!answer) return Delegate::WriteHostObject(isolate, object);
    return answer->IsEmpty() ? v8::Nothing<bool>() : v8::Just(true);
  }

  v8::Maybe<uint32_t> GetSharedArrayBufferId(v8::Isolate* isolate,
                                             v8::Local<v8::SharedArrayBuffer> buffer) override {
    const std::optional<js::Value> answer = ask("_getSharedArrayBufferId", buffer);
    if (!answer) return Delegate::GetSharedArrayBufferId(isolate, buffer);
    return answer->IsEmpty() ? v8::Nothing<uint32_t>() : (*answer)->Uint32Value(realm_.context());
  }

  v8::ValueSerializer writer_;
};

class Deserializer final : public Owned, private v8::ValueDeserializer::Delegate {
 public:
  Deserializer(Realm& realm, v8::Local<v8::Object> owner, Bytes input)
      : Owned(realm, owner),
        input_(std::move(input)),
        reader_(realm.isolate(), input_.data(), input_.size(), this) {}
  static Deserializer* create(Realm& realm, v8::Local<v8::Object> owner, Bytes input) {
    return js::make<Deserializer>(realm, realm, owner, std::move(input));
  }

  bool read_header() { return reader_.ReadHeader(realm_.context()).FromMaybe(false); }
  v8::MaybeLocal<v8::Value> read_value() { return reader_.ReadValue(realm_.context()); }
  uint32_t version() const { return reader_.GetWireFormatVersion(); }

  void transfer(uint32_t id, js::Value buffer) {
    if (buffer->IsArrayBuffer()) reader_.TransferArrayBuffer(id, buffer.As<v8::ArrayBuffer>());
    if (buffer->IsSharedArrayBuffer())
      reader_.TransferSharedArrayBuffer(id, buffer.As<v8::SharedArrayBuffer>());
  }

  Result<uint32_t> read_uint32() { return read(&v8::ValueDeserializer::ReadUint32, "ReadUint32"); }
  Result<double> read_double() { return read(&v8::ValueDeserializer::ReadDouble, "ReadDouble"); }
  Result<std::pair<uint32_t, uint32_t>> read_uint64() {
    return read(&v8::ValueDeserializer::ReadUint64, "ReadUint64").transform([](uint64_t value) {
      return std::pair<uint32_t, uint32_t>(value >> 32, value);
    });
  }

  // Returns the offset of the bytes that it passed.
  Result<size_t> skip_bytes(size_t count) {
    const void* bytes = nullptr;
    if (!reader_.ReadRawBytes(count, &bytes))
      return fail(Error::plain("", "ReadRawBytes() failed"));
    return static_cast<const uint8_t*>(bytes) - input_.data();
  }

 private:
  template <class T>
  Result<T> read(bool (v8::ValueDeserializer::*method)(T*), const char* name) {
    T value{};
    if (!(reader_.*method)(&value)) return fail(Error::plain("", name + std::string("() failed")));
    return value;
  }

  v8::MaybeLocal<v8::Object> ReadHostObject(v8::Isolate* isolate) override {
    const v8::Isolate::AllowJavascriptExecutionScope allowed(isolate);
    const std::optional<js::Value> answer = ask("_readHostObject", v8::Undefined(isolate));
    if (!answer) return Delegate::ReadHostObject(isolate);
    if (answer->IsEmpty()) return {};
    if ((*answer)->IsObject()) return answer->As<v8::Object>();
    js::throw_error(realm_, Error::type("", "readHostObject must return an object"));
    return {};
  }

  Bytes input_;
  v8::ValueDeserializer reader_;
};

constexpr js::Member kMembers[] = {
    js::function<&Serializer::create>("createSerializer"),
    js::type<Serializer>("NativeSerializer"),
    js::method<&Serializer::write_header>("writeHeader"),
    js::method<&Serializer::write_value>("writeValue"),
    js::method<&Serializer::write_uint32>("writeUint32"),
    js::method<&Serializer::write_uint64>("writeUint64"),
    js::method<&Serializer::write_double>("writeDouble"),
    js::method<&Serializer::write_bytes>("writeBytes"),
    js::method<&Serializer::transfer>("transfer"),
    js::method<&Serializer::delegate_views>("delegateViews"),
    js::method<&Serializer::release>("release"),
    js::function<&Deserializer::create>("createDeserializer"),
    js::type<Deserializer>("NativeDeserializer"),
    js::method<&Deserializer::read_header>("readHeader"),
    js::method<&Deserializer::read_value>("readValue"),
    js::method<&Deserializer::version>("version"),
    js::method<&Deserializer::transfer>("transfer"),
    js::method<&Deserializer::read_uint32>("readUint32"),
    js::method<&Deserializer::read_uint64>("readUint64"),
    js::method<&Deserializer::read_double>("readDouble"),
    js::method<&Deserializer::skip_bytes>("skipBytes"),
};

}  // namespace

extern constexpr js::Module kSerializationBinding{"serialization", kMembers};

}  // namespace spindle
