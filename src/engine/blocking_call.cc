#include "engine/blocking_call.h"

#include "engine/realm.h"

namespace spindle {

struct BlockingCall::State {
  Observer* observer = nullptr;
  int depth = 0;
};

void BlockingCall::observe(Realm& realm, Observer* observer) {
  realm.state<State>().observer = observer;
}

BlockingCall::BlockingCall(Realm& realm) : state_(realm.state<State>()) {
  if (state_.depth++ == 0 && state_.observer != nullptr) {
    is_refused_ = !state_.observer->on_blocking_begin(__builtin_return_address(0));
  }
}

BlockingCall::~BlockingCall() {
  if (--state_.depth == 0 && state_.observer != nullptr && !is_refused_)
    state_.observer->on_blocking_end();
}

}  // namespace spindle
