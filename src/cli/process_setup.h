#pragma once

namespace spindle {

// Undoes whatever the parent left behind that would trip a server, before any thread starts.
void prepare_process();

}  // namespace spindle
