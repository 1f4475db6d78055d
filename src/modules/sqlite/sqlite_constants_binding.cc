#include "engine/binding.h"
#include "modules/sqlite/connection.h"

namespace spindle {
namespace {

constexpr js::Member kMembers[] = {
    js::constant("SQLITE_CHANGESET_OMIT", SQLITE_CHANGESET_OMIT),
    js::constant("SQLITE_CHANGESET_REPLACE", SQLITE_CHANGESET_REPLACE),
    js::constant("SQLITE_CHANGESET_ABORT", SQLITE_CHANGESET_ABORT),
    js::constant("SQLITE_CHANGESET_DATA", SQLITE_CHANGESET_DATA),
    js::constant("SQLITE_CHANGESET_NOTFOUND", SQLITE_CHANGESET_NOTFOUND),
    js::constant("SQLITE_CHANGESET_CONFLICT", SQLITE_CHANGESET_CONFLICT),
    js::constant("SQLITE_CHANGESET_CONSTRAINT", SQLITE_CHANGESET_CONSTRAINT),
    js::constant("SQLITE_CHANGESET_FOREIGN_KEY", SQLITE_CHANGESET_FOREIGN_KEY),
    js::constant("SQLITE_OK", SQLITE_OK),
    js::constant("SQLITE_DENY", SQLITE_DENY),
    js::constant("SQLITE_IGNORE", SQLITE_IGNORE),
    js::constant("SQLITE_CREATE_INDEX", SQLITE_CREATE_INDEX),
    js::constant("SQLITE_CREATE_TABLE", SQLITE_CREATE_TABLE),
    js::constant("SQLITE_CREATE_TEMP_INDEX", SQLITE_CREATE_TEMP_INDEX),
    js::constant("SQLITE_CREATE_TEMP_TABLE", SQLITE_CREATE_TEMP_TABLE),
    js::constant("SQLITE_CREATE_TEMP_TRIGGER", SQLITE_CREATE_TEMP_TRIGGER),
    js::constant("SQLITE_CREATE_TEMP_VIEW", SQLITE_CREATE_TEMP_VIEW),
    js::constant("SQLITE_CREATE_TRIGGER", SQLITE_CREATE_TRIGGER),
    js::constant("SQLITE_CREATE_VIEW", SQLITE_CREATE_VIEW),
    js::constant("SQLITE_DELETE", SQLITE_DELETE),
    js::constant("SQLITE_DROP_INDEX", SQLITE_DROP_INDEX),
    js::constant("SQLITE_DROP_TABLE", SQLITE_DROP_TABLE),
    js::constant("SQLITE_DROP_TEMP_INDEX", SQLITE_DROP_TEMP_INDEX),
    js::constant("SQLITE_DROP_TEMP_TABLE", SQLITE_DROP_TEMP_TABLE),
    js::constant("SQLITE_DROP_TEMP_TRIGGER", SQLITE_DROP_TEMP_TRIGGER),
    js::constant("SQLITE_DROP_TEMP_VIEW", SQLITE_DROP_TEMP_VIEW),
    js::constant("SQLITE_DROP_TRIGGER", SQLITE_DROP_TRIGGER),
    js::constant("SQLITE_DROP_VIEW", SQLITE_DROP_VIEW),
    js::constant("SQLITE_INSERT", SQLITE_INSERT),
    js::constant("SQLITE_PRAGMA", SQLITE_PRAGMA),
    js::constant("SQLITE_READ", SQLITE_READ),
    js::constant("SQLITE_SELECT", SQLITE_SELECT),
    js::constant("SQLITE_TRANSACTION", SQLITE_TRANSACTION),
    js::constant("SQLITE_UPDATE", SQLITE_UPDATE),
    js::constant("SQLITE_ATTACH", SQLITE_ATTACH),
    js::constant("SQLITE_DETACH", SQLITE_DETACH),
    js::constant("SQLITE_ALTER_TABLE", SQLITE_ALTER_TABLE),
    js::constant("SQLITE_REINDEX", SQLITE_REINDEX),
    js::constant("SQLITE_ANALYZE", SQLITE_ANALYZE),
    js::constant("SQLITE_CREATE_VTABLE", SQLITE_CREATE_VTABLE),
    js::constant("SQLITE_DROP_VTABLE", SQLITE_DROP_VTABLE),
    js::constant("SQLITE_FUNCTION", SQLITE_FUNCTION),
    js::constant("SQLITE_SAVEPOINT", SQLITE_SAVEPOINT),
    js::constant("SQLITE_COPY", SQLITE_COPY),
    js::constant("SQLITE_RECURSIVE", SQLITE_RECURSIVE),
};

}  // namespace

extern constexpr js::Module kSqliteConstantsBinding{"sqlite_constants", kMembers};

}  // namespace spindle
