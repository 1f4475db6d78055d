#pragma once

#include "engine/convert.h"
#include "io/directories.h"
#include "io/tree_copy.h"

// How the values of io/file_ops.h cross into JavaScript.
namespace spindle {

// The descriptors that a worker's script has opened, which are closed when the worker ends.
void disown_descriptor(Realm& realm, int fd);
void own_descriptor(Realm& realm, int fd);
// From now on only those given to `own_descriptor` are closed.
void leave_descriptors_open(Realm& realm);

// Where the latest status is left for stats.ts: 18 doubles, then the same as 64-bit integers.
v8::Local<v8::ArrayBuffer> status_memory(Realm& realm);

namespace js {

template <>
struct Convert<files::Name> {
  static constexpr TypeInfo kType{.name = "(string | Buffer)"};
  // A Buffer only if the name is not UTF-8.
  static Value write(Realm& realm, const files::Name& name);
};

template <>
struct Convert<files::Opened> {
  static constexpr TypeInfo kType{.name = "number"};
  static Value write(Realm& realm, files::Opened opened);
};

// These two fill `status_memory`, which costs a fraction of making an object from C++.
template <>
struct Convert<files::Status> {
  static constexpr TypeInfo kType{.name = "true"};
  static Value write(Realm& realm, const files::Status& status);
};

template <>
struct Convert<files::FileSystemStatus> {
  static constexpr TypeInfo kType{.name = "true"};
  static Value write(Realm& realm, const files::FileSystemStatus& status);
};

template <>
struct Convert<files::Listing>
    : Convert<std::tuple<files::Name, std::vector<files::Name>, std::string>> {
  static Value write(Realm& realm, files::Listing listing) {
    return to_js(realm, std::tuple(std::move(listing.folder), std::move(listing.names),
                                   std::move(listing.types)));
  }
};

template <>
inline constexpr auto kFields<files::RemoveOptions> =
    std::tuple{field("recursive", &files::RemoveOptions::recursive),
               field("force", &files::RemoveOptions::force),
               field("maxRetries", &files::RemoveOptions::max_retries),
               field("retryDelay", &files::RemoveOptions::retry_delay_ms)};

template <>
inline constexpr auto kFields<files::CopyOptions> =
    std::tuple{field("recursive", &files::CopyOptions::recursive),
               field("force", &files::CopyOptions::force),
               field("errorOnExist", &files::CopyOptions::error_on_exist),
               field("isStrict", &files::CopyOptions::is_strict),
               field("dereference", &files::CopyOptions::dereference),
               field("verbatimSymlinks", &files::CopyOptions::verbatim_symlinks),
               field("preserveTimestamps", &files::CopyOptions::preserve_timestamps),
               field("mode", &files::CopyOptions::mode),
               field("skipped", &files::CopyOptions::skipped)};

}  // namespace js
}  // namespace spindle
