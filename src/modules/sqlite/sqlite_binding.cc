#include "engine/binding.h"
#include "modules/sqlite/copying.h"
#include "modules/sqlite/statement.h"

namespace spindle {

using sqlite::FunctionPlan;

template <>
constexpr auto js::kFields<FunctionPlan> =
    std::tuple{field("name", &FunctionPlan::name),
               field("arity", &FunctionPlan::arity),
               field("deterministic", &FunctionPlan::is_deterministic),
               field("directOnly", &FunctionPlan::is_direct_only),
               field("useBigIntArguments", &FunctionPlan::takes_bigints),
               field("step", &FunctionPlan::step),
               field("start", &FunctionPlan::start),
               field("result", &FunctionPlan::result),
               field("inverse", &FunctionPlan::inverse)};

namespace {

using namespace sqlite;

class DatabaseHandle final : public js::Wrapped {
 public:
  static Result<DatabaseHandle*> open(Realm& realm, const std::string& path, bool is_read_only,
                                      int timeout_ms) {
    return open_database(path, is_read_only ? SQLITE_OPEN_READONLY
                                            : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)
        .transform([&](Database database) {
          sqlite3_busy_timeout(database.get(), timeout_ms);
          auto* handle = js::make<DatabaseHandle>(realm);
          handle->lease_ =
              realm.resources().adopt(std::make_unique<Connection>(realm, std::move(database)));
          return handle;
        });
  }

  Result<void> close(Realm& realm) const {
    return use(realm,
               [](Connection& connection) {
                 return connection.is_nested()
                            ? invalid_state("database cannot be closed while in a callback")
                            : Result<void>();
               })
        .transform([&] { realm.resources().close(lease_); });
  }

  Result<void> execute(Realm& realm, const std::string& sql) const {
    return use(realm, [&](Connection& connection) {
      return connection.check(
          sqlite3_exec(connection.database(), sql.c_str(), nullptr, nullptr, nullptr));
    });
  }

  Result<StatementHandle*> prepare(Realm& realm, std::string_view sql) const {
    return StatementHandle::prepare(realm, lease_, sql);
  }

  // Only for the options that take a switch, whose numbers the constants give.
  Result<void> configure(Realm& realm, int option, bool is_on) const {
    return use(realm, [&](Connection& connection) {
      const bool is_switch =
          option >= SQLITE_DBCONFIG_ENABLE_FKEY && option <= SQLITE_DBCONFIG_DQS_DDL;
      return connection.check(
          is_switch ? sqlite3_db_config(connection.database(), option, int{is_on}, nullptr)
                    : SQLITE_MISUSE);
    });
  }

  // Returns the limit as it was. A negative value leaves it so.
  Result<int> limit(Realm& realm, int which, int value) const {
    return use(realm, [&](Connection& connection) {
      return Result<int>(sqlite3_limit(connection.database(), which, value));
    });
  }

  // Empty for one in memory.
  Result<std::string> location(Realm& realm, const std::string& schema) const {
    return use(realm, [&](Connection& connection) {
      const char* path = sqlite3_db_filename(connection.database(), schema.c_str());
      return Result<std::string>(path != nullptr ? path : "");
    });
  }

  Result<bool> is_in_transaction(Realm& realm) const {
    return use(realm, [](Connection& connection) {
      return Result<bool>(sqlite3_get_autocommit(connection.database()) == 0);
    });
  }

  Result<void> load_extension(Realm& realm, const std::string& path,
                              const std::optional<std::string>& entry) const {
    return use(realm, [&](Connection& connection) -> Result<void> {
      char* problem = nullptr;
      const int code = sqlite3_load_extension(connection.database(), path.c_str(),
                                              entry ? entry->c_str() : nullptr, &problem);
      const Owned<char, sqlite3_free> freed(problem);
      if (code == SQLITE_OK) return {};
      return fail(Error::plain("ERR_LOAD_SQLITE_EXTENSION",
                               problem != nullptr ? problem : sqlite3_errstr(code)));
    });
  }

  Result<void> define(Realm& realm, const FunctionPlan& plan) const {
    return use(realm, [&](Connection& connection) { return define_function(connection, plan); });
  }

  Result<void> authorize(Realm& realm, std::optional<Function> authorizer) const {
    return use(realm,
               [&](Connection& connection) { return set_authorizer(connection, authorizer); });
  }

  Result<SessionHandle*> record(Realm& realm, const std::string& schema,
                                const std::optional<std::string>& table) const {
    return SessionHandle::open(realm, lease_, schema, table);
  }

  Result<bool> apply(Realm& realm, Bytes changes, std::optional<Function> filter,
                     std::optional<Function> on_conflict) const {
    return use(realm, [&](Connection& connection) {
      return apply_changes(connection, std::move(changes), filter, on_conflict);
    });
  }

  Result<js::Value> serialize(Realm& realm, const std::string& schema) const {
    return use(realm, [&](Connection& connection) { return serialize_image(connection, schema); });
  }

  Result<void> deserialize(Realm& realm, const std::string& schema, ByteView image) const {
    return use(realm,
               [&](Connection& connection) { return load_image(connection, schema, image); });
  }

  Result<BackupHandle*> back_up(Realm& realm, const std::string& schema, const std::string& path,
                                const std::string& target_schema) const {
    return BackupHandle::open(realm, lease_, schema, path, target_schema);
  }

 private:
  template <class Work>
  std::invoke_result_t<Work, Connection&> use(Realm& realm, Work work) const {
    return Connection::use(realm, lease_, work);
  }

  Lease<Connection> lease_;
};

constexpr js::Member kMembers[] = {
    js::constant("FOREIGN_KEYS", SQLITE_DBCONFIG_ENABLE_FKEY),
    js::constant("EXTENSIONS", SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION),
    js::constant("DEFENSIVE", SQLITE_DBCONFIG_DEFENSIVE),
    js::constant("QUOTED_STRINGS_IN_DATA", SQLITE_DBCONFIG_DQS_DML),
    js::constant("QUOTED_STRINGS_IN_SCHEMA", SQLITE_DBCONFIG_DQS_DDL),
    js::constant("BIG_INTS", StatementHandle::kBigInts),
    js::constant("ARRAYS", StatementHandle::kArrays),
    js::constant("BARE_NAMES", StatementHandle::kBareNames),
    js::constant("UNKNOWN_NAMES", StatementHandle::kUnknownNames),
    js::constant("NO_NAMES", StatementHandle::kNoNames),
    js::blocking<&DatabaseHandle::open>("open"),

    js::type<DatabaseHandle>("DatabaseHandle"),
    js::blocking<&DatabaseHandle::close>("close"),
    js::blocking<&DatabaseHandle::execute>("execute"),
    js::blocking<&DatabaseHandle::prepare>("prepare"),
    js::method<&DatabaseHandle::configure>("configure"),
    js::method<&DatabaseHandle::limit>("limit"),
    js::method<&DatabaseHandle::location>("location"),
    js::method<&DatabaseHandle::is_in_transaction>("isInTransaction"),
    js::blocking<&DatabaseHandle::load_extension>("loadExtension"),
    js::method<&DatabaseHandle::define>("define"),
    js::method<&DatabaseHandle::authorize>("authorize"),
    js::method<&DatabaseHandle::record>("record"),
    js::blocking<&DatabaseHandle::apply>("apply"),
    js::blocking<&DatabaseHandle::serialize>("serialize"),
    js::blocking<&DatabaseHandle::deserialize>("deserialize"),
    js::blocking<&DatabaseHandle::back_up>("backUp"),

    js::type<StatementHandle>("StatementHandle"),
    js::blocking<&StatementHandle::all>("all"),
    js::blocking<&StatementHandle::first>("first"),
    js::blocking<&StatementHandle::run>("run"),
    js::method<&StatementHandle::begin>("begin"),
    js::blocking<&StatementHandle::next>("next"),
    js::method<&StatementHandle::columns>("columns"),
    js::method<&StatementHandle::sql>("sql"),
    js::method<&StatementHandle::counter>("counter"),
    js::method<&StatementHandle::is_open>("isOpen"),
    js::method<&StatementHandle::close>("close"),

    js::type<SessionHandle>("SessionHandle"),
    js::blocking<&SessionHandle::changes>("changes"),
    js::method<&SessionHandle::close>("close"),

    js::type<BackupHandle>("BackupHandle"),
    js::method<&BackupHandle::step>("step"),
    js::method<&BackupHandle::close>("close"),
};

}  // namespace

extern constexpr js::Module kSqliteBinding{"sqlite", kMembers};

}  // namespace spindle
