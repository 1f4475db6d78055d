#pragma once

#include "base/thread.h"
#include "engine/realm.h"

// Making a realm is most of a worker's start. Where workers keep ending and starting, the next
// one's is made ahead on a spare core, and dropped if no worker wants it within a second.
namespace spindle {

using RealmBody = std::move_only_function<void(Result<std::unique_ptr<Realm>>)>;

// Gives a thread that runs `body` with a new realm.
Result<Thread> start_with_realm(Realm& parent, const Realm::Options& options, RealmBody body);
void note_worker_ended(Realm& parent);

}  // namespace spindle
