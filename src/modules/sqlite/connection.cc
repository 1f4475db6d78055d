#include "modules/sqlite/connection.h"

#include "modules/sqlite/functions.h"

namespace spindle::sqlite {

std::unexpected<Error> failure(sqlite3* database, int code) {
  if (database != nullptr) code = sqlite3_extended_errcode(database);
  return fail(Error::plain("ERR_SQLITE_ERROR",
                           database != nullptr ? sqlite3_errmsg(database) : sqlite3_errstr(code))
                  .with("errcode", code)
                  .with("errstr", sqlite3_errstr(code)));
}

std::unexpected<Error> invalid_state(std::string_view message) {
  return fail(Error::plain("ERR_INVALID_STATE", message));
}

Result<Database> open_database(const std::string& path, int flags) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &opened,
                                   flags | SQLITE_OPEN_URI | SQLITE_OPEN_FULLMUTEX, nullptr);
  Database database(opened);  // It must be closed even if it did not open.
  if (code != SQLITE_OK) return failure(opened, code);
  return database;
}

Connection::Connection(Realm& realm, Database database)
    : realm(realm), database_(std::move(database)) {
  // So that a worker can be terminated in the middle of a query.
  constexpr int kStepsBetweenLooks = 10000;
  const auto is_stopping = [](void* own) { return int{static_cast<Realm*>(own)->is_stopping()}; };
  sqlite3_progress_handler(database_.get(), kStepsBetweenLooks, is_stopping, &realm);
}

Connection::~Connection() = default;

bool Connection::can_call_script() const {
  return !is_tidying_ && !realm.is_stopping() && !realm.isolate()->HasPendingException();
}

Result<void> Connection::check(int code) const {
  if (!can_call_script()) return fail(Error::thrown());
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return {};
  return failure(sqlite3_errcode(database()) == (code & 0xff) ? database() : nullptr, code);
}

// Finalising a statement ends its aggregates, whose results nobody wants any more.
void Connection::finalize_abandoned() {
  if (abandoned->empty()) return;
  is_tidying_ = true;
  for (const SlotId id : std::exchange(*abandoned, {})) statements.take(id);
  is_tidying_ = false;
}

void Connection::finalize_all() {
  *abandoned = statements.ids();
  finalize_abandoned();
}

// A backup may keep SQLite's side open for longer, but never calls back.
void Connection::on_close() {
  finalize_all();
  sessions = {};
  database_.reset();
  functions.clear();
  authorizer.Reset();
}

}  // namespace spindle::sqlite
