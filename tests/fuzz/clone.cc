// Bytes that describe a value. Where the fast path reads its clone, V8's own reader must agree.
#include <v8-script.h>
#include <v8-value-serializer.h>

#include "cli/image.h"
#include "engine/engine.h"
#include "engine/plain_reader.h"
#include "target.h"

namespace spindle {
namespace {

constexpr std::string_view kScript = R"js(
  function make(recipe) {
    let at = 0;
    const byte = () => recipe.charCodeAt(at++) || 0;
    const word = () => { const size = byte() % 12; return recipe.slice(at, (at += size)); };
    const bits = (Type) => new Type(Uint8Array.from({ length: 8 }, byte).buffer)[0];
    const names = ['a', 'b', '__proto__', 'constructor', 'length', '', '0', '-1', '1x', '\u4e16'];
    const made = [];
    const fill = (holder, key) => {
      made.push(holder);
      for (let count = byte() % 80; count > 0 && at < recipe.length; count--) {
        const fields = { enumerable: true, writable: true, configurable: true };
        Reflect.defineProperty(holder, key(holder), { ...fields, value: any() });
      }
      return holder;
    };
    const name = () => names[byte() % 16] ?? word();
    const kinds = [
      () => undefined, () => null, () => true, () => false, word, () => `${word()}\u4e16`,
      () => bits(Int32Array), () => bits(Uint32Array), () => bits(Float64Array),
      () => bits(BigInt64Array), () => fill({}, name), () => fill([], (list) => list.length),
      () => fill([1], () => `-${name()}`), () => new Array(byte() % 4), () => made[byte()],
    ];
    const any = () => kinds[byte() % kinds.length]();
    return any();
  }
  function same(one, other) {
    if (typeof one !== 'object' || one === null) return Object.is(one, other);
    const shape = (value) => Reflect.ownKeys(value).map((key) => {
      const { writable, enumerable, configurable } = Object.getOwnPropertyDescriptor(value, key);
      return [key, writable, enumerable, configurable];
    });
    return Object.getPrototypeOf(one) === Object.getPrototypeOf(other) &&
      JSON.stringify(shape(one)) === JSON.stringify(shape(other)) &&
      Reflect.ownKeys(one).every((key) => same(one[key], other[key]));
  }
)js";

Realm& start_realm() {
  Engine::start(embedded_image(), all_bindings());
  Realm& realm = *Realm::create({})->release();
  const v8::HandleScope scope(realm.isolate());
  const auto source = js::to_js(realm, kScript).As<v8::String>();
  check(!v8::Script::Compile(realm.context(), source)
             .ToLocalChecked()
             ->Run(realm.context())
             .IsEmpty());
  return realm;
}

js::Value call(Realm& realm, const char* name, std::vector<js::Value> arguments) {
  const v8::Local<v8::Context> context = realm.context();
  return context->Global()
      ->Get(context, js::name(realm, name))
      .ToLocalChecked()
      .As<v8::Function>()
      ->Call(context, context->Global(), static_cast<int>(arguments.size()), arguments.data())
      .ToLocalChecked();
}

}  // namespace

void fuzz(std::string_view input) {
  static Realm& realm = start_realm();
  const v8::HandleScope scope(realm.isolate());
  v8::ValueSerializer writer(realm.isolate());
  writer.WriteHeader();
  const js::Value value = call(realm, "make", {js::to_js(realm, js::Latin1{input})});
  check(writer.WriteValue(realm.context(), value).IsJust());
  const auto [memory, size] = writer.Release();
  const std::vector<uint8_t> payload(memory, memory + size);
  std::free(memory);

  v8::ValueDeserializer reader(realm.isolate(), payload.data(), payload.size());
  check(reader.ReadHeader(realm.context()).IsJust());
  const js::Value expected = reader.ReadValue(realm.context()).ToLocalChecked();
  // Each reading teaches the fast path one more shape.
  for (int reading = 0; reading < 8; ++reading) {
    const js::Value plain = read_plain(realm, payload);
    if (plain.IsEmpty()) continue;
    check(call(realm, "same", {expected, plain})->IsTrue());
    break;
  }
  // A payload that is cut short must not be read past its end.
  read_plain(realm, std::vector(payload.begin(),
                                payload.begin() + static_cast<ptrdiff_t>(input.size() % size)));
}

}  // namespace spindle
