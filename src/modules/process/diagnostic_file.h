#pragma once

#include <string>
#include <string_view>

#include "engine/realm.h"

namespace spindle {

// "PREFIX.DATE.TIME.PID.THREAD.SERIAL.EXTENSION", as Node names reports, profiles and snapshots.
std::string diagnostic_file_name(Realm& realm, std::string_view prefix, std::string_view extension);

// Where `--diagnostic-dir` puts a file of that name. It makes the folder.
std::string diagnostic_path(Realm& realm, const std::string& name);

}  // namespace spindle
