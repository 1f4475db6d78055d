#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include <bit>
#include <charconv>
#include <cstdio>
#include <ranges>

#include "base/fd.h"
#include "base/quota.h"
#include "base/whole_file.h"
#include "engine/binding.h"

namespace spindle {
namespace {

struct Kernel {
  std::string type, release, version, machine;
};

struct Times {
  double user, nice, sys, idle, irq;
};

struct Processor {
  std::string model;
  double speed;
  Times times;
};

struct InterfaceAddress {
  std::string name, address, netmask, family, mac;
  bool internal;
  int prefix;
  std::optional<uint32_t> scope;
};

struct User {
  uint32_t uid, gid;
  Bytes username, homedir, shell;
};

}  // namespace

template <>
constexpr auto js::kFields<Kernel> =
    std::tuple{field("type", &Kernel::type), field("release", &Kernel::release),
               field("version", &Kernel::version), field("machine", &Kernel::machine)};
template <>
constexpr auto js::kFields<Times> =
    std::tuple{field("user", &Times::user), field("nice", &Times::nice), field("sys", &Times::sys),
               field("idle", &Times::idle), field("irq", &Times::irq)};
template <>
constexpr auto js::kFields<Processor> =
    std::tuple{field("model", &Processor::model), field("speed", &Processor::speed),
               field("times", &Processor::times)};
template <>
constexpr auto js::kFields<InterfaceAddress> = std::tuple{
    field("name", &InterfaceAddress::name),       field("address", &InterfaceAddress::address),
    field("netmask", &InterfaceAddress::netmask), field("family", &InterfaceAddress::family),
    field("mac", &InterfaceAddress::mac),         field("internal", &InterfaceAddress::internal),
    field("prefix", &InterfaceAddress::prefix),   field("scopeid", &InterfaceAddress::scope)};
template <>
constexpr auto js::kFields<User> = std::tuple{
    field("uid", &User::uid), field("gid", &User::gid), field("username", &User::username),
    field("homedir", &User::homedir), field("shell", &User::shell)};

namespace {

std::string contents_of(const std::string& path) { return read_whole_file(path).value_or(""); }

// What follows `label` on each line that begins with it.
std::vector<std::string_view> lines_after(std::string_view text, std::string_view label) {
  std::vector<std::string_view> found;
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view line(part);
    if (line.starts_with(label)) found.push_back(line.substr(label.size()));
  }
  return found;
}

// Consumes the next number in `text`; zero if there is none.
double take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  double number = 0;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
  return number;
}

double first_number(std::string_view text) { return take_number(text); }

Kernel kernel() {
  utsname names{};
  ::uname(&names);
  return {names.sysname, names.release, names.version, names.machine};
}

std::string host_name() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

double memory(std::string_view label) {
  const std::string table = contents_of("/proc/meminfo");
  const std::vector<std::string_view> lines = lines_after(table, label);
  return lines.empty() ? 0 : first_number(lines[0]) * 1024;
}

double uptime() { return first_number(contents_of("/proc/uptime")); }

std::vector<double> load_average() {
  std::vector<double> loads(3);
  std::ignore = ::getloadavg(loads.data(), 3);
  return loads;
}

std::vector<Processor> processors() {
  const std::string usage = contents_of("/proc/stat");
  const std::string about = contents_of("/proc/cpuinfo");
  const std::vector<std::string_view> models = lines_after(about, "model name\t: ");
  const double tick_ms = 1000.0 / static_cast<double>(::sysconf(_SC_CLK_TCK));
  std::vector<Processor> all;
  for (std::string_view line : lines_after(usage, "cpu")) {
    if (line.starts_with(' ')) continue;
    const std::string id = std::to_string(static_cast<int>(take_number(line)));
    std::array<double, 6> spent{};
    for (double& time : spent) time = take_number(line) * tick_ms;
    const double kilohertz =
        first_number(contents_of("/sys/devices/system/cpu/cpu" + id + "/cpufreq/scaling_cur_freq"));
    all.push_back({std::string(all.size() < models.size() ? models[all.size()] : "unknown"),
                   static_cast<double>(static_cast<int>(kilohertz / 1000)),
                   {spent[0], spent[1], spent[2], spent[3], spent[5]}});
  }
  return all;
}

ByteView address_bytes(const sockaddr* address, int family) {
  const auto* start = reinterpret_cast<const uint8_t*>(address);
  return family == AF_INET ? ByteView(start + offsetof(sockaddr_in, sin_addr), 4)
                           : ByteView(start + offsetof(sockaddr_in6, sin6_addr), 16);
}

std::string address_text(const sockaddr* address, int family) {
  char text[INET6_ADDRSTRLEN] = "";
  ::inet_ntop(family, address_bytes(address, family).data(), text, sizeof text);
  return text;
}

// An alias such as "eth0:1" has the address of its interface.
std::string hardware_address(const ifaddrs* all, std::string_view name) {
  char text[18] = "00:00:00:00:00:00";
  for (const ifaddrs* entry = all; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_PACKET) continue;
    if (entry->ifa_name != name.substr(0, name.find(':'))) continue;
    const uint8_t* mac = reinterpret_cast<const sockaddr_ll*>(entry->ifa_addr)->sll_addr;
    std::ignore = std::snprintf(text, sizeof text, "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1],
                                mac[2], mac[3], mac[4], mac[5]);
  }
  return text;
}

Result<std::vector<InterfaceAddress>> interface_addresses() {
  ifaddrs* all = nullptr;
  if (::getifaddrs(&all) != 0) return fail_errno("uv_interface_addresses");
  std::vector<InterfaceAddress> found;
  for (const ifaddrs* entry = all; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    const bool is_up = (entry->ifa_flags & IFF_UP) != 0 && (entry->ifa_flags & IFF_RUNNING) != 0;
    if (!is_up || (family != AF_INET && family != AF_INET6)) continue;
    InterfaceAddress& next = found.emplace_back(
        entry->ifa_name, address_text(entry->ifa_addr, family),
        address_text(entry->ifa_netmask, family), family == AF_INET ? "IPv4" : "IPv6",
        hardware_address(all, entry->ifa_name), (entry->ifa_flags & IFF_LOOPBACK) != 0);
    for (const uint8_t byte : address_bytes(entry->ifa_netmask, family)) {
      next.prefix += std::popcount(byte);
    }
    if (family == AF_INET6) {
      next.scope = reinterpret_cast<const sockaddr_in6*>(entry->ifa_addr)->sin6_scope_id;
    }
  }
  ::freeifaddrs(all);
  return found;
}

Result<User> current_user() {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> room(65536);
  const int number = ::getpwuid_r(::geteuid(), &entry, room.data(), room.size(), &found);
  if (found == nullptr) return fail(Error::file(number != 0 ? number : ENOENT, "uv_os_get_passwd"));
  const auto copy = [](const char* text) {
    return Bytes::copy_of(as_bytes(text)).value_or(Bytes());
  };
  return User{entry.pw_uid, entry.pw_gid, copy(entry.pw_name), copy(entry.pw_dir),
              copy(entry.pw_shell)};
}

Result<int> priority(int pid) {
  errno = 0;
  const int value = ::getpriority(PRIO_PROCESS, pid == 0 ? ::getpid() : pid);
  if (errno != 0) return fail(Error::file(errno, "uv_os_getpriority"));
  return value;
}

Result<void> set_priority(int pid, int value) {
  if (::setpriority(PRIO_PROCESS, pid == 0 ? ::getpid() : pid, value) == 0) return {};
  return fail(Error::file(errno, "uv_os_setpriority"));
}

constexpr js::Member kMembers[] = {
    js::function<&kernel>("kernel"),
    js::function<&host_name>("hostname"),
    js::function<&memory>("memory"),
    js::function<&uptime>("uptime"),
    js::function<&load_average>("loadAverage"),
    js::function<&processors>("processors"),
    js::function<&cpu_quota>("cpuQuota"),
    js::function<&interface_addresses>("interfaceAddresses"),
    js::blocking<&current_user>("currentUser"),
    js::function<&priority>("priority"),
    js::function<&set_priority>("setPriority"),
};

}  // namespace

extern constexpr js::Module kOsBinding{"os", kMembers};

}  // namespace spindle
