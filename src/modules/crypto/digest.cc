#include "modules/crypto/digest.h"

#include <map>
#include <mutex>

namespace spindle {
namespace {

struct KnownDigests {
  std::vector<const EVP_MD*> by_number;
};

}  // namespace

const EVP_MD* fetch_digest(const std::string& name) {
  static std::mutex lock;
  static auto& fetched = *new std::map<std::string, const EVP_MD*>;
  if (name.contains('\0')) return nullptr;
  const ossl::IgnoreErrors ignored;
  // Names such as RSA-SHA256 are known only to the older table.
  const EVP_MD* alias = EVP_get_digestbyname(name.c_str());
  EVP_MD* found =
      EVP_MD_fetch(nullptr, alias != nullptr ? EVP_MD_get0_name(alias) : name.c_str(), nullptr);
  if (found == nullptr || EVP_MD_is_a(found, "NULL") == 1) {
    EVP_MD_free(found);
    return nullptr;
  }
  const std::scoped_lock held(lock);
  const auto [entry, is_new] = fetched.emplace(EVP_MD_get0_name(found), found);
  if (!is_new) EVP_MD_free(found);
  return entry->second;
}

std::optional<uint32_t> find_digest(Realm& realm, const std::string& name) {
  const EVP_MD* algorithm = fetch_digest(name);
  if (algorithm == nullptr) return {};
  auto& known = realm.state<KnownDigests>().by_number;
  const auto number = static_cast<uint32_t>(std::ranges::find(known, algorithm) - known.begin());
  if (number == known.size()) known.push_back(algorithm);
  return number;
}

bool js::Convert<Digest>::read(Realm& realm, Value value, Digest& out) {
  const auto& known = realm.state<KnownDigests>().by_number;
  uint32_t number = 0;
  if (!from_js(realm, value, number) || number >= known.size()) return false;
  out.algorithm = known[number];
  return true;
}

void collect_name(const char* name, void* names) {
  if (std::isdigit(name[0]) != 0) return;  // An object identifier.
  std::string& added = static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  for (char& c : added) c = static_cast<char>(std::tolower(c));
}

}  // namespace spindle
