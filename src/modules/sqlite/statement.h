#pragma once

#include "engine/wrapped.h"
#include "modules/sqlite/connection.h"

namespace spindle::sqlite {

// A prepared statement, as a script holds it. `values` are a call's arguments: an optional object
// of named parameters, and then the others in order.
class StatementHandle final : public js::Wrapped {
 public:
  // The bits of `manner`.
  enum Manner : uint8_t {
    kBigInts = 1,
    kArrays = 2,
    kBareNames = 4,
    kUnknownNames = 8,
    kNoNames = 16
  };
  using Values = v8::Local<v8::Array>;

  static Result<StatementHandle*> prepare(Realm& realm, Lease<Connection> owner,
                                          std::string_view sql);

  StatementHandle(Lease<Connection> owner, Connection& connection, SlotId id)
      : owner_(owner), abandoned_(connection.abandoned), id_(id) {}
  ~StatementHandle() override { abandoned_->push_back(id_); }

  Result<js::Value> all(Realm& realm, uint8_t manner, Values values);
  Result<js::Value> first(Realm& realm, uint8_t manner, Values values);
  // How many rows changed, and the last row's id.
  Result<std::pair<js::Value, js::Value>> run(Realm& realm, uint8_t manner, Values values);

  // Begins a run that `next` steps through, and returns its number.
  Result<uint32_t> begin(Realm& realm, uint8_t manner, Values values);
  // Undefined at the end, or with `stops`.
  Result<js::Value> next(Realm& realm, uint8_t manner, uint32_t run, bool stops);

  // Five for each column: its source column, database, name, table and declared type.
  Result<std::vector<js::Value>> columns(Realm& realm);
  Result<std::string> sql(Realm& realm, bool is_expanded);
  Result<int> counter(Realm& realm, int which, bool resets);
  bool is_open(Realm& realm) const;
  Result<void> close(Realm& realm);

 private:
  template <class Work>
  auto with_statement(Realm& realm, Work work);

  const Lease<Connection> owner_;
  const std::shared_ptr<std::vector<SlotId>> abandoned_;
  const SlotId id_;
};

}  // namespace spindle::sqlite
