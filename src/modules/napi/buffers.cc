// Node-API: ArrayBuffers, their views and Buffers, over V8's memory or the addon's.
#include <cstring>

#include "modules/napi/host.h"

using namespace spindle::napi;
namespace js = spindle::js;

namespace {

constexpr spindle::Export kMarkAsUntransferable{"#internal/untransferable", "markAsUntransferable"};
constexpr spindle::Export kAsBuffer{"#buffer/raw", "asBuffer"};

template <class View>
Value make_view(Value memory, size_t offset, size_t length) {
  if (memory->IsArrayBuffer()) return View::New(memory.As<v8::ArrayBuffer>(), offset, length);
  return View::New(memory.As<v8::SharedArrayBuffer>(), offset, length);
}

struct ArrayKind {
  const char* name;
  size_t element_size;
  bool (v8::Value::*test)() const;
  Value (*make)(Value memory, size_t offset, size_t length);
};

// By napi_typedarray_type.
constexpr ArrayKind kArrayKinds[] = {
    {"Int8Array", 1, &v8::Value::IsInt8Array, make_view<v8::Int8Array>},
    {"Uint8Array", 1, &v8::Value::IsUint8Array, make_view<v8::Uint8Array>},
    {"Uint8ClampedArray", 1, &v8::Value::IsUint8ClampedArray, make_view<v8::Uint8ClampedArray>},
    {"Int16Array", 2, &v8::Value::IsInt16Array, make_view<v8::Int16Array>},
    {"Uint16Array", 2, &v8::Value::IsUint16Array, make_view<v8::Uint16Array>},
    {"Int32Array", 4, &v8::Value::IsInt32Array, make_view<v8::Int32Array>},
    {"Uint32Array", 4, &v8::Value::IsUint32Array, make_view<v8::Uint32Array>},
    {"Float32Array", 4, &v8::Value::IsFloat32Array, make_view<v8::Float32Array>},
    {"Float64Array", 8, &v8::Value::IsFloat64Array, make_view<v8::Float64Array>},
    {"BigInt64Array", 8, &v8::Value::IsBigInt64Array, make_view<v8::BigInt64Array>},
    {"BigUint64Array", 8, &v8::Value::IsBigUint64Array, make_view<v8::BigUint64Array>},
    {"Float16Array", 2, &v8::Value::IsFloat16Array, make_view<v8::Float16Array>},
};

bool is_memory(napi_value value) {
  return given(value) && (local(value)->IsArrayBuffer() || local(value)->IsSharedArrayBuffer());
}

bool fits(napi_value memory, size_t offset, size_t count, size_t element_size = 1) {
  const size_t size = js::bytes_of(local(memory)).value_or(spindle::ByteSpan()).size();
  return offset <= size && count <= (size - offset) / element_size;
}

napi_status refuse(napi_env env, const char* code, const std::string& message) {
  napi_throw_range_error(env, code, message.c_str());
  return napi_pending_exception;
}

template <class Memory>
napi_status allocate(napi_env env, size_t size, v8::BackingStoreInitializationMode mode,
                     void** data, napi_value* result) {
  return attempt(env, given(result), [&] {
    std::shared_ptr<v8::BackingStore> store;
    if (size <= v8::ArrayBuffer::kMaxByteLength) {
      store = Memory::NewBackingStore(env->isolate, size, mode,
                                      v8::BackingStoreOnFailureMode::kReturnNull);
    }
    if (!store) return refuse(env, "ERR_MEMORY_ALLOCATION_FAILED", "Failed to allocate memory");
    give(data, store->Data());
    return give(result, Memory::New(env->isolate, std::move(store)));
  });
}

// Replaces the ArrayBuffer in `result`, which was made with `status`, by a Buffer over it.
napi_status to_buffer(napi_env env, napi_status status, napi_value* result) {
  if (status != napi_ok) return status;
  return attempt(env, true, [&] {
    return give(result, js::make_buffer(env->realm, local<v8::ArrayBuffer>(*result)));
  });
}

// An addon's memory behind an ArrayBuffer. V8 gives it up on any thread, and the addon is told on
// its loop.
struct Loan {
  static void on_released(void* /*data*/, size_t /*size*/, void* self) {
    std::unique_ptr<Loan> loan(static_cast<Loan*>(self));
    const std::shared_ptr<spindle::Mailbox> mailbox = std::move(loan->mailbox);
    mailbox->post(
        [loan = std::move(loan)] { loan->reference->env->host.expire(*loan->reference); });
  }

  // When a worker ends, a job that it left on the pool may still use the memory. Then the memory
  // is leaked, not freed under that job.
  static void finalize(napi_env env, void* data, void* hint) {
    const std::unique_ptr<Terms> terms(static_cast<Terms*>(hint));
    if (terms->store.use_count() <= 1) terms->finalizer(env, data, terms->hint);
  }

  struct Terms {
    napi_finalize finalizer;
    void* hint;
    std::weak_ptr<v8::BackingStore> store;
  };

  std::shared_ptr<spindle::Mailbox> mailbox;
  Reference* reference = nullptr;
};

std::shared_ptr<v8::BackingStore> borrow(Env& env, size_t size, Finalizer finalizer) {
  if (finalizer.function == nullptr) {
    return v8::ArrayBuffer::NewBackingStore(finalizer.data, size, v8::BackingStore::EmptyDeleter,
                                            nullptr);
  }
  auto* terms = new Loan::Terms{finalizer.function, finalizer.hint};
  Reference& reference = env.host.refer(env, {}, 0, {Loan::finalize, finalizer.data, terms});
  if (finalizer.data == nullptr) {  // V8 would never release it.
    env.host.expire(reference);
    return v8::ArrayBuffer::NewBackingStore(env.isolate, 0);
  }
  std::shared_ptr<v8::BackingStore> store = v8::ArrayBuffer::NewBackingStore(
      finalizer.data, size, Loan::on_released, new Loan{env.realm.loop().mailbox(), &reference});
  terms->store = store;
  return store;
}

v8::MemorySpan<uint8_t> contents_of(v8::Local<v8::ArrayBufferView> view) {
  if (!view->HasBuffer()) view->Buffer();  // Moves a small array off the heap, where it can move.
  return view->GetContents({});
}

napi_status describe_view(napi_value value, void** data, napi_value* memory, size_t* offset) {
  const auto view = local<v8::ArrayBufferView>(value);
  if (given(data)) *data = contents_of(view).data();
  if (given(memory)) *memory = handle(view->Buffer());
  return given(offset) ? give(offset, view->ByteOffset()) : napi_ok;
}

}  // namespace

napi_status napi_create_arraybuffer(napi_env env, size_t byte_length, void** data,
                                    napi_value* result) {
  return allocate<v8::ArrayBuffer>(
      env, byte_length, v8::BackingStoreInitializationMode::kZeroInitialized, data, result);
}

napi_status node_api_create_sharedarraybuffer(napi_env env, size_t byte_length, void** data,
                                              napi_value* result) {
  return allocate<v8::SharedArrayBuffer>(
      env, byte_length, v8::BackingStoreInitializationMode::kZeroInitialized, data, result);
}

napi_status napi_create_external_arraybuffer(napi_env env, void* external_data, size_t byte_length,
                                             napi_finalize finalize_cb, void* finalize_hint,
                                             napi_value* result) {
  return attempt(env, given(result) && byte_length <= v8::ArrayBuffer::kMaxByteLength, [&] {
    Value memory = v8::ArrayBuffer::New(
        env->isolate, borrow(*env, byte_length, {finalize_cb, external_data, finalize_hint}));
    // Another thread would keep it beyond this realm's end. If marking fails the finalizer is still
    // due, so the addon must not be told that it keeps the memory.
    std::ignore = env->realm.call(kMarkAsUntransferable, {&memory, 1});
    return give(result, memory);
  });
}

napi_status node_api_create_external_sharedarraybuffer(napi_env env, void* external_data,
                                                       size_t byte_length,
                                                       node_api_noenv_finalize finalize_cb,
                                                       void* finalize_hint, napi_value* result) {
  using Release = std::pair<node_api_noenv_finalize, void*>;
  return attempt(env, given(result) && byte_length <= v8::ArrayBuffer::kMaxByteLength, [&] {
    const auto on_released = [](void* data, size_t /*size*/, void* pair) {
      const std::unique_ptr<Release> release(static_cast<Release*>(pair));
      if (release->first != nullptr) release->first(data, release->second);
    };
    auto store = v8::SharedArrayBuffer::NewBackingStore(external_data, byte_length, on_released,
                                                        new Release(finalize_cb, finalize_hint));
    return give(result, v8::SharedArrayBuffer::New(env->isolate, std::move(store)));
  });
}

napi_status napi_get_arraybuffer_info(napi_env env, napi_value arraybuffer, void** data,
                                      size_t* byte_length) {
  return answer(env, is_memory(arraybuffer), [&] {
    const spindle::ByteSpan bytes = js::bytes_of(local(arraybuffer)).value_or(spindle::ByteSpan());
    give(data, bytes.data());
    return give(byte_length, bytes.size());
  });
}

napi_status napi_detach_arraybuffer(napi_env env, napi_value arraybuffer) {
  return answer(env, given(arraybuffer), [&] {
    if (!local(arraybuffer)->IsArrayBuffer()) return napi_arraybuffer_expected;
    const auto memory = local<v8::ArrayBuffer>(arraybuffer);
    const v8::TryCatch catcher(env->isolate);
    const bool is_done = memory->IsDetachable() && memory->Detach({}).FromMaybe(false);
    return is_done ? napi_ok : napi_detachable_arraybuffer_expected;
  });
}

napi_status napi_is_detached_arraybuffer(napi_env env, napi_value value, bool* result) {
  return answer(env, given(value, result), [&] {
    return give(result,
                local(value)->IsArrayBuffer() && local<v8::ArrayBuffer>(value)->WasDetached());
  });
}

napi_status napi_create_typedarray(napi_env env, napi_typedarray_type type, size_t length,
                                   napi_value arraybuffer, size_t byte_offset, napi_value* result) {
  const auto index = static_cast<size_t>(type);
  return attempt(
      env, is_memory(arraybuffer) && given(result) && index < std::size(kArrayKinds), [&] {
        const ArrayKind& kind = kArrayKinds[index];
        if (byte_offset % kind.element_size != 0) {
          return refuse(env, "ERR_NAPI_INVALID_TYPEDARRAY_ALIGNMENT",
                        std::string("start offset of ") + kind.name + " should be a multiple of " +
                            std::to_string(kind.element_size));
        }
        if (!fits(arraybuffer, byte_offset, length, kind.element_size)) {
          return refuse(env, "ERR_NAPI_INVALID_TYPEDARRAY_LENGTH", "Invalid typed array length");
        }
        return give(result, kind.make(local(arraybuffer), byte_offset, length));
      });
}

napi_status napi_get_typedarray_info(napi_env env, napi_value typedarray,
                                     napi_typedarray_type* type, size_t* length, void** data,
                                     napi_value* arraybuffer, size_t* byte_offset) {
  return answer(env, given(typedarray) && local(typedarray)->IsTypedArray(), [&] {
    const auto array = local<v8::TypedArray>(typedarray);
    if (given(type)) {
      const auto is_kind = [&](const ArrayKind& kind) { return ((*array)->*kind.test)(); };
      *type = static_cast<napi_typedarray_type>(std::ranges::find_if(kArrayKinds, is_kind) -
                                                kArrayKinds);
    }
    give(length, array->Length());
    return describe_view(typedarray, data, arraybuffer, byte_offset);
  });
}

napi_status napi_create_dataview(napi_env env, size_t length, napi_value arraybuffer,
                                 size_t byte_offset, napi_value* result) {
  return attempt(env, is_memory(arraybuffer) && given(result), [&] {
    if (!fits(arraybuffer, byte_offset, length)) {
      return refuse(env, "ERR_NAPI_INVALID_DATAVIEW_ARGS",
                    "byte_offset + byte_length should be less than or equal to the size in bytes "
                    "of the array passed in");
    }
    return give(result, make_view<v8::DataView>(local(arraybuffer), byte_offset, length));
  });
}

napi_status napi_get_dataview_info(napi_env env, napi_value dataview, size_t* bytelength,
                                   void** data, napi_value* arraybuffer, size_t* byte_offset) {
  return answer(env, given(dataview) && local(dataview)->IsDataView(), [&] {
    give(bytelength, local<v8::DataView>(dataview)->ByteLength());
    return describe_view(dataview, data, arraybuffer, byte_offset);
  });
}

napi_status napi_create_buffer(napi_env env, size_t length, void** data, napi_value* result) {
  return to_buffer(env, napi_create_arraybuffer(env, length, data, result), result);
}

napi_status napi_create_buffer_copy(napi_env env, size_t length, const void* data,
                                    void** result_data, napi_value* result) {
  void* copy = nullptr;
  const napi_status status = allocate<v8::ArrayBuffer>(
      env, length, v8::BackingStoreInitializationMode::kUninitialized, &copy, result);
  if (status == napi_ok && length > 0) std::memcpy(copy, data, length);
  give(result_data, copy);
  return to_buffer(env, status, result);
}

napi_status napi_create_external_buffer(napi_env env, size_t length, void* data,
                                        napi_finalize finalize_cb, void* finalize_hint,
                                        napi_value* result) {
  const napi_status status =
      napi_create_external_arraybuffer(env, data, length, finalize_cb, finalize_hint, result);
  if (status != napi_ok || to_buffer(env, status, result) == napi_ok) return status;
  // The memory is no longer the addon's to free, as a failure would tell it.
  return env->last_status = give(result, make_view<v8::Uint8Array>(local(*result), 0, length));
}

napi_status node_api_create_buffer_from_arraybuffer(napi_env env, napi_value arraybuffer,
                                                    size_t byte_offset, size_t byte_length,
                                                    napi_value* result) {
  return attempt(env, given(arraybuffer, result), [&] {
    if (!is_memory(arraybuffer)) return napi_arraybuffer_expected;
    if (!fits(arraybuffer, byte_offset, byte_length)) {
      return refuse(env, "ERR_OUT_OF_RANGE", "The byte offset + length is out of range");
    }
    Value view = make_view<v8::Uint8Array>(local(arraybuffer), byte_offset, byte_length);
    return give(result, env->realm.call(kAsBuffer, {&view, 1}));
  });
}

napi_status napi_get_buffer_info(napi_env env, napi_value value, void** data, size_t* length) {
  return answer(env, given(value) && local(value)->IsArrayBufferView(), [&] {
    const v8::MemorySpan<uint8_t> contents = contents_of(local<v8::ArrayBufferView>(value));
    give(data, contents.data());
    return give(length, contents.size());
  });
}
