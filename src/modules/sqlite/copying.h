#pragma once

#include "engine/callback.h"
#include "engine/wrapped.h"
#include "modules/sqlite/functions.h"

// Taking data from one database to another: as changes, as an image, or page by page.
namespace spindle::sqlite {

// Records the changes made to a database.
class SessionHandle final : public js::Wrapped {
 public:
  static Result<SessionHandle*> open(Realm& realm, Lease<Connection> owner,
                                     const std::string& schema,
                                     const std::optional<std::string>& table);
  SessionHandle(Lease<Connection> owner, SlotId id) : owner_(owner), id_(id) {}

  Result<js::Value> changes(Realm& realm, bool as_patchset);
  Result<void> close(Realm& realm);

 private:
  const Lease<Connection> owner_;
  const SlotId id_;
};

// False if a conflict ended it, in which case nothing has changed.
Result<bool> apply_changes(Connection& connection, Bytes changes, std::optional<Function> filter,
                           std::optional<Function> on_conflict);

Result<js::Value> serialize_image(Connection& connection, const std::string& schema);
// Finalises every statement.
Result<void> load_image(Connection& connection, const std::string& schema, ByteView image);

class BackupHandle final : public js::Wrapped {
 public:
  using Progress =
      std::pair<int, int>;  // Pages in all, and those left, which is zero only at the end.

  static Result<BackupHandle*> open(Realm& realm, Lease<Connection> source,
                                    const std::string& schema, const std::string& path,
                                    const std::string& target_schema);

  // Copies on the thread pool. The next step must wait for `done`.
  void step(Realm& realm, int pages, js::Done<Progress> done);
  void close() { copy_.reset(); }

 private:
  struct Copy {
    Database target;
    Owned<sqlite3_backup, sqlite3_backup_finish> backup;  // Last, so that it ends first.
  };

  std::shared_ptr<Copy> copy_ = std::make_shared<Copy>();
};

}  // namespace spindle::sqlite
