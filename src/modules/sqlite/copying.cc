#include "modules/sqlite/copying.h"

#include <climits>

#include "modules/sqlite/values.h"

namespace spindle::sqlite {

Result<SessionHandle*> SessionHandle::open(Realm& realm, Lease<Connection> owner,
                                           const std::string& schema,
                                           const std::optional<std::string>& table) {
  return Connection::use(realm, owner, [&](Connection& connection) {
    sqlite3_session* made = nullptr;
    const int code = sqlite3session_create(connection.database(), schema.c_str(), &made);
    Session session(made);
    return connection.check(code)
        .and_then([&] {
          return connection.check(sqlite3session_attach(made, table ? table->c_str() : nullptr));
        })
        .transform([&] {
          return js::make<SessionHandle>(realm, owner, connection.sessions.add(std::move(session)));
        });
  });
}

Result<js::Value> SessionHandle::changes(Realm& realm, bool as_patchset) {
  return Connection::use(realm, owner_, [&](Connection& connection) -> Result<js::Value> {
    const Session* session = connection.sessions.find(id_);
    if (session == nullptr) return invalid_state("session is not open");
    int size = 0;
    void* data = nullptr;
    const int code = (as_patchset ? sqlite3session_patchset : sqlite3session_changeset)(
        session->get(), &size, &data);
    const Owned<void, sqlite3_free> freed(data);
    return connection.check(code).transform([&] { return read_bytes(realm, data, size); });
  });
}

Result<void> SessionHandle::close(Realm& realm) {
  return Connection::use(realm, owner_, [&](Connection& connection) -> Result<void> {
    if (connection.is_nested())
      return invalid_state("session cannot be closed while in a callback");
    return connection.sessions.take(id_) ? Result<void>() : invalid_state("session is not open");
  });
}

Result<bool> apply_changes(Connection& connection, Bytes changes, std::optional<Function> filter,
                           std::optional<Function> on_conflict) {
  struct Callbacks {
    Connection& connection;
    std::optional<Function> filter;
    std::optional<Function> on_conflict;
  } callbacks{connection, filter, on_conflict};

  const auto is_wanted = [](void* data, const char* table) {
    auto& [connection, filter, on_conflict] = *static_cast<Callbacks*>(data);
    if (!connection.can_call_script()) return 0;
    js::Value name = read_text(connection.realm, table);
    const js::Value verdict = call_script(connection, *filter, {&name, 1});
    return int{!verdict.IsEmpty() && verdict->BooleanValue(connection.realm.isolate())};
  };
  const auto resolve = [](void* data, int kind, sqlite3_changeset_iter* /*change*/) {
    auto& [connection, filter, on_conflict] = *static_cast<Callbacks*>(data);
    const v8::HandleScope handles(connection.realm.isolate());
    js::Value argument = js::to_js(connection.realm, kind);
    const js::Value verdict =
        on_conflict ? call_script(connection, *on_conflict, {&argument, 1}) : js::Value();
    if (verdict.IsEmpty()) return SQLITE_CHANGESET_ABORT;
    return verdict->IsInt32() ? verdict.As<v8::Int32>()->Value()
                              : -1;  // SQLite reports the misuse.
  };
  if (changes.size() > INT_MAX) return failure(nullptr, SQLITE_TOOBIG);
  const int code =
      sqlite3changeset_apply(connection.database(), static_cast<int>(changes.size()),
                             changes.data(), filter ? +is_wanted : nullptr, resolve, &callbacks);
  return connection.check(code == SQLITE_ABORT ? SQLITE_OK : code).transform([code] {
    return code == SQLITE_OK;
  });
}

Result<js::Value> serialize_image(Connection& connection, const std::string& schema) {
  sqlite3_int64 size = 0;
  const Owned<unsigned char, sqlite3_free> image(
      sqlite3_serialize(connection.database(), schema.c_str(), &size, 0));
  // An empty database has no image, and that is no failure.
  return connection.check(image || size == 0 ? SQLITE_OK : SQLITE_ERROR).transform([&] {
    return read_bytes(connection.realm, image.get(), size);
  });
}

Result<void> load_image(Connection& connection, const std::string& schema, ByteView image) {
  if (connection.is_nested())
    return invalid_state("database cannot be deserialized while in a callback");
  auto* copy = static_cast<unsigned char*>(sqlite3_malloc64(image.size()));
  if (copy == nullptr) return failure(nullptr, SQLITE_NOMEM);
  std::ranges::copy(image, copy);
  connection.finalize_all();
  const auto size = static_cast<sqlite3_int64>(image.size());
  // It frees the copy even if it fails.
  return connection.check(
      sqlite3_deserialize(connection.database(), schema.c_str(), copy, size, size,
                          SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
}

Result<BackupHandle*> BackupHandle::open(Realm& realm, Lease<Connection> source,
                                         const std::string& schema, const std::string& path,
                                         const std::string& target_schema) {
  return Connection::use(realm, source, [&](Connection& connection) {
    return open_database(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)
        .and_then([&](Database target) -> Result<BackupHandle*> {
          sqlite3_backup* backup = sqlite3_backup_init(target.get(), target_schema.c_str(),
                                                       connection.database(), schema.c_str());
          if (backup == nullptr) return failure(target.get());
          auto* handle = js::make<BackupHandle>(realm);
          handle->copy_->target = std::move(target);
          handle->copy_->backup.reset(backup);
          return handle;
        });
  });
}

void BackupHandle::step(Realm& realm, int pages, js::Done<Progress> done) {
  constexpr int kPauseWhenLockedMs = 5;
  const auto work = [copy = copy_, pages]() -> Result<Progress> {
    if (!copy) return failure(nullptr, SQLITE_MISUSE);
    sqlite3_backup* backup = copy->backup.get();
    const int code = sqlite3_backup_step(backup, pages);
    const bool is_locked = code == SQLITE_BUSY || code == SQLITE_LOCKED;
    if (is_locked) sqlite3_sleep(kPauseWhenLockedMs);
    if (code != SQLITE_OK && code != SQLITE_DONE && !is_locked) return failure(nullptr, code);
    return Progress(sqlite3_backup_pagecount(backup),
                    code == SQLITE_DONE ? 0 : std::max(1, sqlite3_backup_remaining(backup)));
  };
  realm.loop().offload(Work::kFile, work, std::move(done));
}

}  // namespace spindle::sqlite
