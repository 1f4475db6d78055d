#pragma once

// Without this the header leaves sessions out.
#define SQLITE_ENABLE_SESSION
#include <sqlite3.h>

#include <map>
#include <vector>

#include "base/owned.h"
#include "engine/convert.h"

namespace spindle::sqlite {

using Database = Owned<sqlite3, sqlite3_close_v2>;
using Session = Owned<sqlite3_session, sqlite3session_delete>;

// `path` may be a file URL. Any thread may use what it returns.
Result<Database> open_database(const std::string& path, int flags);

// What SQLite last said of `database`, or with none only what `code` means.
std::unexpected<Error> failure(sqlite3* database, int code = SQLITE_OK);
std::unexpected<Error> invalid_state(std::string_view message);

// Rows are copies of one blank object, so that they share a hidden class.
struct RowShape {
  std::vector<std::string> names;
  std::vector<v8::Global<v8::Name>> keys;
  v8::Global<v8::Object> blank;
};

struct Statement {
  RowShape shape;
  Owned<sqlite3_stmt, sqlite3_finalize> compiled;
  uint32_t runs = 0;  // By this an iterator knows that its run is still the latest.
  bool is_running = false;
};

struct UserFunction;

// An open database. SQLite calls the script in the middle of its work, and the script may then ask
// for anything, so every use goes through `use`.
class Connection final : public Resource {
 public:
  Connection(Realm& realm, Database database);
  ~Connection() override;

  // Returns `work(connection)`, or why that cannot be done now.
  template <class Work>
  static std::invoke_result_t<Work, Connection&> use(Realm& realm, Lease<Connection> lease,
                                                     Work work) {
    Connection* self = realm.resources().find(lease);
    if (self == nullptr) return invalid_state("database is not open");
    if (self->is_authorizing)
      return invalid_state("database cannot be accessed from an authorizer callback");
    // A backup uses it from the pool, and a column's value may be read only under this lock.
    sqlite3_mutex* lock = sqlite3_db_mutex(self->database());
    sqlite3_mutex_enter(lock);
    if (self->uses_++ == 0) self->finalize_abandoned();
    auto outcome = work(*self);
    --self->uses_;
    sqlite3_mutex_leave(lock);
    return outcome;
  }

  sqlite3* database() const { return database_.get(); }
  // Whether the use in hand comes from one of its callbacks.
  bool is_nested() const { return uses_ > 1; }
  bool can_call_script() const;
  // What a callback threw comes before SQLite's own account of it.
  Result<void> check(int code) const;
  void finalize_all();
  void on_close() override;

  Realm& realm;
  Slots<std::unique_ptr<Statement>> statements;
  // The collector adds those that no script can reach, to be finalised at a safer moment.
  const std::shared_ptr<std::vector<SlotId>> abandoned = std::make_shared<std::vector<SlotId>>();
  Slots<Session> sessions;
  std::map<std::pair<std::string, int>, std::unique_ptr<UserFunction>>
      functions;  // By name and arity.
  v8::Global<v8::Function> authorizer;
  bool is_authorizing = false;

 private:
  void finalize_abandoned();

  Database database_;
  int uses_ = 0;
  bool is_tidying_ = false;
};

}  // namespace spindle::sqlite
