// Running a realm: the way into JavaScript, and the program's life. realm_setup.cc makes one.
#include "engine/realm.h"

#include <v8-message.h>
#include <v8-typed-array.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

#include "base/fd.h"
#include "engine/convert.h"
#include "engine/source_excerpt.h"
#include "engine/units.h"

namespace spindle {
namespace {

constexpr Export kScheduleState{"#internal/schedule_state", "sharedState"};
constexpr Export kRunTicks{"#internal/ticks", "runTicks"};
constexpr Export kRunImmediates{"#timers/immediates", "runImmediates"};
constexpr Export kOnUncaught{"#process/uncaught", "onUncaught"};
constexpr Export kEmitBeforeExit{"#process/exit", "emitBeforeExit"};
constexpr Export kFinish{"#process/exit", "finish"};

constexpr int kHandlerFailedExitCode = 7;

}  // namespace

struct Realm::Exports {
  std::unordered_map<const Export*, v8::Global<v8::Function>> functions;
};

int Realm::run(const Export& start) {
  const auto step = [this](const Export& function) {
    const v8::HandleScope handles(isolate_);
    enter(function);
  };
  connect_schedule();
  step(start);
  do {
    do loop_->run();
    while (wait_for_engine_work());
    step(kEmitBeforeExit);
  } while (loop_->is_alive());
  step(kFinish);
  return exit_code_;
}

void Realm::connect_schedule() {
  static constexpr Schedule kNothingScheduled{};
  schedule_ = &kNothingScheduled;
  const v8::HandleScope handles(isolate_);
  v8::Local<v8::Value> shared;
  v8::Local<v8::Function> run_ticks;
  v8::Local<v8::Function> run_immediates;
  if (!call(kScheduleState).ToLocal(&shared) || !exported(kRunTicks).ToLocal(&run_ticks) ||
      !exported(kRunImmediates).ToLocal(&run_immediates)) {
    return;
  }
  schedule_ = static_cast<const Schedule*>(shared.As<v8::ArrayBuffer>()->Data());
  run_ticks_.Reset(isolate_, run_ticks);
  run_immediates_.Reset(isolate_, run_immediates);
  loop_->set_immediates(this);
}

// An asynchronous WebAssembly compilation holds nothing on the loop, yet must be seen to its end.
bool Realm::wait_for_engine_work() {
  while (!is_stopping() && !loop_->is_alive() && isolate_->HasPendingBackgroundTasks()) {
    loop_->await_mail(10 * kMillisecond);
  }
  return loop_->is_alive();
}

void Realm::exit(int code) {
  if (is_main_) {
    std::fflush(stdout);  // What V8's tracing flags print.
    std::quick_exit(code);
  }
  if (!is_stopping()) exit_code_ = code;
  stop();
  loop_->stop();
}

void Realm::stop() {
  if (stopping_.exchange(true)) return;
  isolate_->TerminateExecution();
  loop_->mailbox()->post([this] { loop_->stop(); });
}

v8::MaybeLocal<v8::Value> Realm::enter(v8::Local<v8::Function> function,
                                       v8::Local<v8::Value> receiver,
                                       std::span<v8::Local<v8::Value>> arguments,
                                       v8::Local<v8::Value> frame) {
  if (is_stopping()) return {};
  Entry entry(*this);
  const v8::Local<v8::Data> none = v8::Undefined(isolate_);
  const v8::Local<v8::Data> outer =
      depth_ == 1 ? none : isolate_->GetContinuationPreservedEmbedderDataV2();
  if (depth_ > 1 || !frame.IsEmpty()) {
    isolate_->SetContinuationPreservedEmbedderDataV2(frame.IsEmpty() ? none
                                                                     : v8::Local<v8::Data>(frame));
  }
  v8::TryCatch catcher(isolate_);
  const v8::MaybeLocal<v8::Value> result = function->Call(
      isolate_, context(), receiver, static_cast<int>(arguments.size()), arguments.data());
  if (result.IsEmpty()) [[unlikely]] {
    // As on Node, what the callback had queued waits for the next one.
    entry.drains_ = false;
    left_undrained_ = true;
    if (!catcher.HasTerminated()) report_uncaught(catcher.Exception(), catcher.Message());
  }
  isolate_->SetContinuationPreservedEmbedderDataV2(outer);
  return result;
}

v8::MaybeLocal<v8::Value> Realm::enter(const Export& function,
                                       std::span<v8::Local<v8::Value>> arguments) {
  v8::Local<v8::Function> found;
  if (is_stopping() || !exported(function).ToLocal(&found)) return {};
  return enter(found, v8::Undefined(isolate_), arguments);
}

v8::MaybeLocal<v8::Value> Realm::call(const Export& function,
                                      std::span<v8::Local<v8::Value>> arguments) {
  v8::Local<v8::Function> found;
  if (is_stopping() || !exported(function).ToLocal(&found)) return {};
  return found->Call(isolate_, context(), v8::Undefined(isolate_),
                     static_cast<int>(arguments.size()), arguments.data());
}

v8::MaybeLocal<v8::Function> Realm::exported(const Export& function) {
  auto& known = state<Exports>().functions;
  if (const auto found = known.find(&function); found != known.end()) {
    return found->second.Get(isolate_);
  }
  v8::Local<v8::Value> exports;
  v8::Local<v8::Value> value;
  if (!require_unit(*this, js::name(*this, function.unit)).ToLocal(&exports) ||
      !exports.As<v8::Object>()->Get(context(), js::name(*this, function.name)).ToLocal(&value) ||
      !value->IsFunction()) {
    return {};
  }
  known[&function].Reset(isolate_, value.As<v8::Function>());
  return value.As<v8::Function>();
}

void Realm::drain() {
  if (is_stopping()) return;
  left_undrained_ = false;
  if (schedule_->has_ticks == 0) {
    isolate_->PerformMicrotaskCheckpoint();
    if (schedule_->has_ticks == 0 || is_stopping()) return;
  }
  const v8::HandleScope handles(isolate_);
  const v8::TryCatch catcher(isolate_);
  const v8::Local<v8::Value> none = v8::Undefined(isolate_);
  if (run_ticks_.Get(isolate_)->Call(isolate_, context(), none, 0, nullptr).IsEmpty()) {
    left_undrained_ = true;
    if (!catcher.HasTerminated()) report_uncaught(catcher.Exception(), catcher.Message());
    isolate_->SetContinuationPreservedEmbedderDataV2(none);
  }
}

// The check phase.
void Realm::run() {
  if (left_undrained_) {
    const Entry entry(*this);
  }
  if (schedule_->immediates == 0) return;
  const v8::HandleScope handles(isolate_);
  do enter(run_immediates_.Get(isolate_), v8::Undefined(isolate_));
  while (schedule_->batch_unfinished != 0 && !is_stopping());
}

void Realm::report_uncaught(v8::Local<v8::Value> error, v8::Local<v8::Message> message,
                            bool from_promise) {
  if (is_stopping()) return;
  const v8::HandleScope handles(isolate_);
  const v8::TryCatch catcher(isolate_);
  std::array<v8::Local<v8::Value>, 3> arguments{error, v8::Boolean::New(isolate_, from_promise),
                                                js::to_js(*this, source_excerpt(*this, message))};
  if (!call(kOnUncaught, arguments).IsEmpty() || is_stopping()) return;

  std::ignore = write_fully(STDERR_FILENO, describe_caught(*this, catcher) + "\n");
  exit(kHandlerFailedExitCode);
}

size_t Realm::next_state_index() {
  static std::atomic<size_t> count = 0;
  return count++;
}

void* Realm::add_state(size_t index, State state) {
  states_by_index_.resize(std::max(states_by_index_.size(), index + 1));
  states_by_index_[index] = state.get();
  return states_.emplace_back(std::move(state)).get();
}

}  // namespace spindle
