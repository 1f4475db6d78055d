#include <fcntl.h>

#include "base/quota.h"
#include "engine/binding.h"
#include "io/hot_files.h"
#include "loop/pool_lane.h"
#include "loop/thread_pool.h"
#include "modules/buffer/encoding.h"
#include "modules/fs/conversions.h"

namespace spindle {
namespace {

Result<EncodedBytes> read_all(const files::PathOrFd& file, int flags,
                              std::optional<Encoding> encoding) {
  return files::read_all(file, flags).transform([&](Bytes bytes) {
    return EncodedBytes{std::move(bytes), encoding};
  });
}

struct Assessed {
  Result<EncodedBytes> contents;
  std::optional<dev_t> device;
};

Assessed read_and_assess(const std::string& path, std::optional<Encoding> encoding, bool is_known) {
  const Result<files::Opened> opened = files::open(path, O_RDONLY, 0);
  if (!opened) return {fail(opened.error())};
  Assessed result{read_all(opened->fd.get(), 0, encoding)};
  if (result.contents && !is_known)
    result.device = HotFiles::assess(opened->fd.get(), result.contents->bytes.size());
  return result;
}

// One read is quickest on the loop. When several are wanted at once, a spare core shares them.
struct SmallReads {
  bool suits_loop(const Loop& loop) const {
    constexpr size_t kFewestToShare = 4;
    constexpr size_t kLongQueue = 24;
    return undelivered + loop.jobs_in_flight() < kFewestToShare || cpu_quota() < 2 ||
           (loop.jobs_in_flight() >= kLongQueue &&
            thread_pool::stats(Lane::kFiles).queued >= kLongQueue);
  }

  HotFiles hot;
  size_t undelivered = 0;
};

void read_all_later(Realm& realm, files::PathOrFd file, int flags, std::optional<Encoding> encoding,
                    js::Done<EncodedBytes> done) {
  Loop& loop = realm.loop();
  const auto* path = std::get_if<std::string>(&file);
  if (path == nullptr || flags != O_RDONLY) {
    auto work = [file = std::move(file), flags, encoding] {
      return read_all(file, flags, encoding);
    };
    loop.offload(Work::kFile, std::move(work), std::move(done));
    return;
  }
  auto& reads = realm.state<SmallReads>();
  HotFiles& hot = reads.hot;
  std::optional<Bytes> bytes;
  if (reads.suits_loop(loop)) bytes = hot.try_read(*path, monotonic_now());
  if (bytes) {
    ++reads.undelivered;
    Task finish = [&reads, done = std::move(done),
                   contents = EncodedBytes{std::move(*bytes), encoding}] mutable {
      --reads.undelivered;
      done(std::move(contents));
    };
    // As on Node, it follows this turn's immediates, and its own immediates precede any timer.
    loop.after_close(
        [&loop, finish = std::move(finish)] mutable { loop.defer(std::move(finish)); });
    return;
  }
  loop.offload(
      Work::kFile,
      [path = *path, encoding, is_known = hot.knows(*path, loop.now())] {
        return read_and_assess(path, encoding, is_known);
      },
      [&hot, &loop, path = *path, done = std::move(done)](Assessed result) {
        if (result.device) hot.remember(path, *result.device, loop.now());
        done(std::move(result.contents));
      });
}

constexpr js::Member kMembers[] = {
    js::blocking<&files::open>("openSync"),
    js::pooled<&files::open, Work::kFile>("open"),
    js::blocking<&files::close>("closeSync"),
    js::pooled<&files::close, Work::kFile>("close"),
    js::blocking<&files::read>("readSync"),
    js::pooled<&files::read, Work::kFile>("read"),
    js::blocking<&files::write>("writeSync"),
    js::pooled<&files::write, Work::kFile>("write"),
    js::blocking<&files::read_vector>("readVectorSync"),
    js::pooled<&files::read_vector, Work::kFile>("readVector"),
    js::blocking<&files::write_vector>("writeVectorSync"),
    js::pooled<&files::write_vector, Work::kFile>("writeVector"),
    js::blocking<&files::write_all>("writeAllSync"),
    js::pooled<&files::write_all, Work::kFile>("writeAll"),
    js::blocking<&files::copy>("copySync"),
    js::pooled<&files::copy, Work::kFile>("copy"),
    js::blocking<&files::status>("statusSync"),
    js::pooled<&files::status, Work::kFile>("status"),
    js::blocking<&files::file_system_status>("fileSystemStatusSync"),
    js::pooled<&files::file_system_status, Work::kFile>("fileSystemStatus"),
    js::blocking<&files::access>("accessSync"),
    js::pooled<&files::access, Work::kFile>("access"),
    js::blocking<&files::exists>("existsSync"),
    js::pooled<&files::exists, Work::kFile>("exists"),
    js::blocking<&files::change_mode>("changeModeSync"),
    js::pooled<&files::change_mode, Work::kFile>("changeMode"),
    js::blocking<&files::change_owner>("changeOwnerSync"),
    js::pooled<&files::change_owner, Work::kFile>("changeOwner"),
    js::blocking<&files::change_times>("changeTimesSync"),
    js::pooled<&files::change_times, Work::kFile>("changeTimes"),
    js::blocking<&files::truncate>("truncateSync"),
    js::pooled<&files::truncate, Work::kFile>("truncate"),
    js::blocking<&files::synchronize>("synchronizeSync"),
    js::pooled<&files::synchronize, Work::kFile>("synchronize"),
    js::blocking<&files::rename>("renameSync"),
    js::pooled<&files::rename, Work::kFile>("rename"),
    js::blocking<&files::link>("linkSync"),
    js::pooled<&files::link, Work::kFile>("link"),
    js::blocking<&files::symlink>("symlinkSync"),
    js::pooled<&files::symlink, Work::kFile>("symlink"),
    js::blocking<&files::unlink>("unlinkSync"),
    js::pooled<&files::unlink, Work::kFile>("unlink"),
    js::blocking<&files::read_link>("readLinkSync"),
    js::pooled<&files::read_link, Work::kFile>("readLink"),
    js::blocking<&files::real_path>("realPathSync"),
    js::pooled<&files::real_path, Work::kFile>("realPath"),
    js::blocking<&files::trace_real_path>("traceRealPathSync"),
    js::pooled<&files::trace_real_path, Work::kFile>("traceRealPath"),
    js::blocking<&files::open_directory>("openDirectorySync"),
    js::pooled<&files::open_directory, Work::kFile>("openDirectory"),
    js::blocking<&files::read_directory>("readDirectorySync"),
    js::pooled<&files::read_directory, Work::kFile>("readDirectory"),
    js::blocking<&files::list_tree>("listTreeSync"),
    js::pooled<&files::list_tree, Work::kFile>("listTree"),
    js::blocking<&files::make_directory>("makeDirectorySync"),
    js::pooled<&files::make_directory, Work::kFile>("makeDirectory"),
    js::blocking<&files::make_temporary_directory>("makeTemporaryDirectorySync"),
    js::pooled<&files::make_temporary_directory, Work::kFile>("makeTemporaryDirectory"),
    js::blocking<&files::remove_directory>("removeDirectorySync"),
    js::pooled<&files::remove_directory, Work::kFile>("removeDirectory"),
    js::blocking<&files::remove>("removeSync"),
    js::pooled<&files::remove, Work::kFile>("remove"),
    js::blocking<&files::copy_tree>("copyTreeSync"),
    js::pooled<&files::copy_tree, Work::kFile>("copyTree"),
    js::blocking<&read_all>("readAllSync"),
    js::function<&read_all_later>("readAll"),
    js::function<&status_memory>("statusMemory"),
    js::function<&leave_descriptors_open>("leaveDescriptorsOpen"),
    js::function<&own_descriptor>("ownDescriptor"),
    js::function<&disown_descriptor>("disownDescriptor"),
};

}  // namespace

extern constexpr js::Module kFsBinding{"fs", kMembers};

}  // namespace spindle
