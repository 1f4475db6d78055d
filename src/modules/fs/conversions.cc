#include "modules/fs/conversions.h"

#include <sys/sysmacros.h>

#include <unordered_set>

#include "base/utf8.h"

namespace spindle {
namespace {

constexpr size_t kStatusFields = 18;

struct StatusMemory {
  explicit StatusMemory(Realm& realm)
      : store(v8::ArrayBuffer::NewBackingStore(realm.isolate(), kStatusFields * 16)) {}

  template <class Integer>
  void fill(std::span<const Integer> fields) const {
    std::ranges::copy(fields, static_cast<double*>(store->Data()));
    std::ranges::copy(fields, static_cast<Integer*>(store->Data()) + kStatusFields);
  }

  std::shared_ptr<v8::BackingStore> store;
};

struct OwnedDescriptors : Pinned {
  ~OwnedDescriptors() {
    for (const int fd : numbers) ::close(fd);
  }
  std::unordered_set<int> numbers;
  bool takes_bare_ones = true;
};

constexpr Export kEmitWarning{"#process/warnings", "emitWarning"};

// Another thread opened or closed it, so the worker's end may close what is not its own.
void warn_of_descriptor(Realm& realm, int fd, const char* what) {
  js::Value text = js::to_js(realm, "File descriptor " + std::to_string(fd) + " " + what);
  realm.call(kEmitWarning, {&text, 1});
}

}  // namespace

void own_descriptor(Realm& realm, int fd) {
  if (!realm.is_main()) realm.state<OwnedDescriptors>().numbers.insert(fd);
}

void leave_descriptors_open(Realm& realm) {
  realm.state<OwnedDescriptors>().takes_bare_ones = false;
}

void disown_descriptor(Realm& realm, int fd) {
  if (realm.is_main()) return;
  auto& owned = realm.state<OwnedDescriptors>();
  if (owned.numbers.erase(fd) == 0 && owned.takes_bare_ones)
    warn_of_descriptor(realm, fd, "closed but not opened in unmanaged mode");
}

v8::Local<v8::ArrayBuffer> status_memory(Realm& realm) {
  return v8::ArrayBuffer::New(realm.isolate(), realm.state<StatusMemory>().store);
}

namespace js {

Value Convert<files::Name>::write(Realm& realm, const files::Name& name) {
  const ByteView bytes = as_bytes(name.bytes);
  return is_utf8(bytes) ? to_js(realm, as_text(bytes)) : to_js(realm, bytes);
}

Value Convert<files::Opened>::write(Realm& realm, files::Opened opened) {
  auto& owned = realm.state<OwnedDescriptors>();
  if (!realm.is_main() && owned.takes_bare_ones && !owned.numbers.insert(opened.fd.get()).second)
    warn_of_descriptor(realm, opened.fd.get(), "opened in unmanaged mode twice");
  return to_js(realm, opened.fd.release());
}

Value Convert<files::Status>::write(Realm& realm, const files::Status& status) {
  const struct statx& about = status.fields;
  const auto wide = [](uint64_t value) { return static_cast<int64_t>(value); };
  const std::array<int64_t, kStatusFields> fields{
      wide(makedev(about.stx_dev_major, about.stx_dev_minor)),
      about.stx_mode,
      about.stx_nlink,
      about.stx_uid,
      about.stx_gid,
      wide(makedev(about.stx_rdev_major, about.stx_rdev_minor)),
      about.stx_blksize,
      wide(about.stx_ino),
      wide(about.stx_size),
      wide(about.stx_blocks),
      about.stx_atime.tv_sec,
      about.stx_atime.tv_nsec,
      about.stx_mtime.tv_sec,
      about.stx_mtime.tv_nsec,
      about.stx_ctime.tv_sec,
      about.stx_ctime.tv_nsec,
      about.stx_btime.tv_sec,
      about.stx_btime.tv_nsec};
  realm.state<StatusMemory>().fill<int64_t>(fields);
  return to_js(realm, true);
}

Value Convert<files::FileSystemStatus>::write(Realm& realm, const files::FileSystemStatus& status) {
  realm.state<StatusMemory>().fill<uint64_t>(status.fields);
  return to_js(realm, true);
}

}  // namespace js
}  // namespace spindle
