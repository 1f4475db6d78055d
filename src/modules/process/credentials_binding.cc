#include <grp.h>
#include <pwd.h>

#include <cstring>

#include "engine/binding.h"

namespace spindle {
namespace {

using Identity = std::variant<uint32_t, std::string>;
constexpr size_t kEntryBytes = 16384;

std::unexpected<Error> unknown(const char* kind, const std::string& name) {
  return fail(Error::plain("ERR_UNKNOWN_CREDENTIAL",
                           kind + std::string(" identifier does not exist: ") + name));
}

template <class Entry>
Result<uint32_t> id_of(const Identity& identity, const char* kind, uint32_t Entry::* field,
                       int (*look_up)(const char*, Entry*, char*, size_t, Entry**)) {
  const auto* name = std::get_if<std::string>(&identity);
  if (name == nullptr) return std::get<uint32_t>(identity);
  Entry entry{};
  Entry* found = nullptr;
  std::vector<char> room(kEntryBytes);
  while (look_up(name->c_str(), &entry, room.data(), room.size(), &found) == ERANGE) {
    room.resize(2 * room.size());
  }
  if (found == nullptr) return unknown(kind, *name);
  return entry.*field;
}

Result<uint32_t> user_id(const Identity& user) {
  return id_of(user, "User", &passwd::pw_uid, getpwnam_r);
}

Result<uint32_t> group_id(const Identity& name) {
  return id_of(name, "Group", &group::gr_gid, getgrnam_r);
}

Result<void> outcome(int status, const char* syscall) {
  if (status == 0) return {};
  // Node words these as the C library does, with a positive number.
  const int number = errno;
  const std::string code = strerrorname_np(number);
  return fail(Error::plain(code, code + ", " + strerrordesc_np(number))
                  .with("errno", number)
                  .with("syscall", syscall));
}

Result<void> set_user(const Identity& user, bool effective) {
  return user_id(user).and_then([&](uid_t id) {
    return effective ? outcome(seteuid(id), "seteuid") : outcome(setuid(id), "setuid");
  });
}

Result<void> set_group(const Identity& name, bool effective) {
  return group_id(name).and_then([&](gid_t id) {
    return effective ? outcome(setegid(id), "setegid") : outcome(setgid(id), "setgid");
  });
}

std::vector<gid_t> groups() {
  std::vector<gid_t> ids(std::max(0, getgroups(0, nullptr)));
  ids.resize(std::max(0, getgroups(static_cast<int>(ids.size()), ids.data())));
  if (!std::ranges::contains(ids, getegid())) ids.push_back(getegid());
  return ids;
}

Result<void> set_groups(const std::vector<Identity>& names) {
  std::vector<gid_t> ids;
  for (const Identity& name : names) {
    Result<uint32_t> id = group_id(name);
    if (!id) return fail(std::move(id.error()));
    ids.push_back(*id);
  }
  return outcome(setgroups(ids.size(), ids.data()), "setgroups");
}

Result<void> init_groups(const Identity& user, const Identity& extra) {
  return group_id(extra).and_then([&](gid_t id) -> Result<void> {
    if (const auto* name = std::get_if<std::string>(&user)) {
      return outcome(initgroups(name->c_str(), id), "initgroups");
    }
    passwd entry{};
    passwd* found = nullptr;
    std::vector<char> room(kEntryBytes);
    getpwuid_r(std::get<uint32_t>(user), &entry, room.data(), room.size(), &found);
    if (found == nullptr) return unknown("User", std::to_string(std::get<uint32_t>(user)));
    return outcome(initgroups(entry.pw_name, id), "initgroups");
  });
}

constexpr js::Member kMembers[] = {
    js::function<&getuid>("getuid"),          js::function<&geteuid>("geteuid"),
    js::function<&getgid>("getgid"),          js::function<&getegid>("getegid"),
    js::function<&groups>("getgroups"),       js::function<&set_user>("setUser"),
    js::function<&set_group>("setGroup"),     js::function<&set_groups>("setGroups"),
    js::function<&init_groups>("initGroups"),
};

}  // namespace

extern constexpr js::Module kCredentialsBinding{"credentials", kMembers};

}  // namespace spindle
