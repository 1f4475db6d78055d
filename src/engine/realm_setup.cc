// Making and destroying a realm, from the snapshot or in order to build it.
#include <v8-array-buffer.h>
#include <v8-message.h>
#include <v8-profiler.h>
#include <v8-promise.h>
#include <v8-snapshot.h>

#include <algorithm>
#include <array>

#include "base/quota.h"
#include "engine/buffer_allocator.h"
#include "engine/convert.h"
#include "engine/engine.h"
#include "engine/foreground_tasks.h"
#include "engine/platform.h"
#include "engine/realm.h"
#include "engine/source_excerpt.h"
#include "engine/units.h"

namespace spindle {
namespace {

constexpr Export kFormatStack{"#internal/stack_trace", "prepareStackTrace"};
constexpr Export kOnRejection{"#internal/rejections", "onRejectionEvent"};
constexpr std::string_view kBootstrapUnit = "#process/bootstrap";

v8::Isolate::CreateParams common_parameters() {
  v8::Isolate::CreateParams parameters;
  // Shared, since a buffer may outlive its isolate.
  parameters.array_buffer_allocator_shared = std::make_shared<BufferAllocator>();
  parameters.external_references = Engine::get().external_references();
  return parameters;
}

void apply_limits(const Realm::Options& options, v8::ResourceConstraints& limits) {
  limits.ConfigureDefaults(memory_quota(), 0);
  if (options.max_old_bytes > 0) limits.set_max_old_generation_size_in_bytes(options.max_old_bytes);
  if (options.max_young_bytes > 0) {
    limits.set_max_young_generation_size_in_bytes(options.max_young_bytes);
  }
  if (options.code_range_bytes > 0) limits.set_code_range_size_in_bytes(options.code_range_bytes);
}

v8::MaybeLocal<v8::Value> format_stack(v8::Local<v8::Context> context, v8::Local<v8::Value> error,
                                       v8::Local<v8::Array> sites) {
  Realm& realm = Realm::of(v8::Isolate::GetCurrent());
  std::array<v8::Local<v8::Value>, 3> arguments{context->Global(), error, sites};
  const v8::MaybeLocal<v8::Value> text = realm.call(kFormatStack, arguments);
  if (!text.IsEmpty() || realm.isolate()->HasPendingException()) return text;
  return v8::String::Empty(realm.isolate());
}

void tell_of_rejection(Realm& realm, v8::Local<v8::Promise> promise, bool unhandled,
                       js::Value reason) {
  v8::Isolate* isolate = realm.isolate();
  const v8::TryCatch catcher(isolate);  // V8 allows no exception here.
  std::array<js::Value, 3> arguments{promise, v8::Boolean::New(isolate, unhandled), reason};
  if (!realm.call(kOnRejection, arguments).IsEmpty() || realm.is_stopping()) return;
  // The stack was full, and the rejection must not go unnoticed for that.
  realm.loop().defer([&realm, isolate, kept = v8::Global<v8::Promise>(isolate, promise)] {
    const v8::HandleScope handles(isolate);
    const Realm::Entry entry(realm);
    const v8::Local<v8::Promise> rejected = kept.Get(isolate);
    tell_of_rejection(realm, rejected, !rejected->HasHandler(), rejected->Result());
  });
}

void on_rejection(v8::PromiseRejectMessage message) {
  const v8::PromiseRejectEvent event = message.GetEvent();
  const bool unhandled = event == v8::kPromiseRejectWithNoHandler;
  if (!unhandled && event != v8::kPromiseHandlerAddedAfterReject) return;
  Realm& realm = Realm::of(v8::Isolate::GetCurrent());
  tell_of_rejection(realm, message.GetPromise(), unhandled,
                    unhandled ? message.GetValue() : js::Value(v8::Undefined(realm.isolate())));
}

// For JavaScript that V8 calls by itself, such as a FinalizationRegistry's callback.
void on_message(v8::Local<v8::Message> message, v8::Local<v8::Value> error) {
  Realm::of(v8::Isolate::GetCurrent()).report_uncaught(error, message);
}

}  // namespace

Realm::Realm(std::unique_ptr<Loop> loop, bool is_main)
    : loop_(std::move(loop)),
      resources_(*loop_),
      isolate_(v8::Isolate::Allocate()),
      is_main_(is_main) {
  Platform::instance().attach(isolate_, make_foreground_runner(*this));
}

Result<std::unique_ptr<Realm>> Realm::create(const Options& options) {
  Result<std::unique_ptr<Loop>> loop = Loop::create();
  if (!loop) return fail(std::move(loop.error()));
  std::unique_ptr<Realm> realm(new Realm(std::move(*loop), options.is_main));

  static const v8::StartupData kSnapshot = [] {
    const auto unit = Engine::get().image().find(Image::kSnapshotId).value_or(Image::Unit{});
    return v8::StartupData{unit.cache.data(), static_cast<int>(unit.cache.size())};
  }();
  v8::Isolate::CreateParams parameters = common_parameters();
  parameters.snapshot_blob = &kSnapshot;
  apply_limits(options, parameters.constraints);
  v8::Isolate* isolate = realm->isolate_;
  v8::Isolate::Initialize(isolate, parameters);
  isolate->Enter();
  if (options.stack_bytes > 0)
    isolate->SetStackLimit(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
                           options.stack_bytes);
  isolate->SetPrepareStackTraceCallback(format_stack);
  isolate->SetPromiseRejectCallback(on_rejection);
  isolate->AddMessageListener(on_message);

  const v8::HandleScope handles(isolate);
  realm->adopt_context(v8::Context::FromSnapshot(isolate, 0).ToLocalChecked());
  return realm;
}

Result<std::string> Realm::build_snapshot() {
  Result<std::unique_ptr<Loop>> loop = Loop::create();
  if (!loop) return fail(std::move(loop.error()));
  // Both are left for the process's end to free: a creator does not hand its isolate back.
  Realm& realm = *new Realm(std::move(*loop), /*is_main=*/true);
  auto& creator = *new v8::SnapshotCreator(realm.isolate_, common_parameters());
  {
    const v8::HandleScope handles(realm.isolate_);
    creator.SetDefaultContext(v8::Context::New(realm.isolate_));
    realm.adopt_context(v8::Context::New(realm.isolate_));
    install_unit_registry(realm);
    const v8::TryCatch catcher(realm.isolate_);
    if (require_unit(realm, js::name(realm, kBootstrapUnit)).IsEmpty()) {
      return fail(describe_caught(realm, catcher));
    }
    creator.AddContext(realm.context());
    realm.release_handles();
  }
  const v8::StartupData blob = creator.CreateBlob(v8::SnapshotCreator::FunctionCodeHandling::kKeep);
  // Otherwise every process would share one hash seed, and be open to collision attacks.
  if (!blob.CanBeRehashed()) return fail("The snapshot cannot be rehashed");
  return std::string(blob.data, blob.raw_size);
}

void Realm::adopt_context(v8::Local<v8::Context> context) {
  isolate_->SetData(0, this);
  isolate_->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
  context_.Reset(isolate_, context);
  context->Enter();
}

void Realm::release_handles() {
  const v8::HandleScope handles(isolate_);
  while (!teardown_.empty()) {
    for (Task& task : std::exchange(teardown_, {})) task();
  }
  resources_.close_all();
  loop_->set_immediates(nullptr);
  loop_->shut_down();
  while (!states_.empty()) {
    const State last = std::move(states_.back());
    states_.pop_back();
    std::ranges::replace(states_by_index_, last.get(), nullptr);
  }
  loop_->shut_down();
  run_ticks_.Reset();
  run_immediates_.Reset();
  context()->Exit();
  context_.Reset();
}

Realm::~Realm() {
  stopping_ = true;
  release_handles();
  // Left to V8, it would be stopped after the heap that it observes has gone.
  isolate_->GetHeapProfiler()->StopSamplingHeapProfiler();
  isolate_->Exit();
  isolate_->Deinitialize();
  Platform::instance().detach(isolate_);
  v8::Isolate::Free(isolate_);
}

}  // namespace spindle
