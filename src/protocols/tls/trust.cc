#include "protocols/tls/trust.h"

#include <dirent.h>
#include <fcntl.h>
#include <openssl/pem.h>

#include <algorithm>
#include <ranges>

#include "base/fd.h"
#include "base/whole_file.h"

namespace spindle::tls {
namespace {

constexpr const char* kUsualFolder = "/etc/ssl/certs";
constexpr const char* kUsualBundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",  // Debian, Alpine, Arch
    "/etc/pki/tls/certs/ca-bundle.crt",    // Fedora
    "/etc/ssl/ca-bundle.pem",              // SUSE
    "/etc/ssl/cert.pem",
};

struct Sources {
  std::string bundle;
  std::vector<std::string> folders;
};

// The files that `openssl rehash` made in a folder: eight digits of a hash, a dot and a number.
std::vector<std::string> hashed_files(const std::string& folder) {
  std::vector<std::string> paths;
  const Owned<DIR, closedir> listing(opendir(folder.c_str()));
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name.size() > 9 && name[8] == '.' && std::isdigit(name[9]) != 0)
      paths.push_back(folder + "/" + entry->d_name);
  }
  std::ranges::sort(paths);
  return paths;
}

// A hashed folder is preferred, since OpenSSL reads from it only the one authority that it needs.
Sources find_sources() {
  Sources sources;
  if (const char* file = std::getenv("SSL_CERT_FILE")) sources.bundle = file;
  if (const char* folders = std::getenv("SSL_CERT_DIR")) {
    for (const auto folder : std::views::split(std::string_view(folders), ':'))
      sources.folders.emplace_back(folder.begin(), folder.end());
  }
  if (!sources.bundle.empty() || !sources.folders.empty()) return sources;
  // Some images link only a few local additions there, and keep the rest in the bundle.
  constexpr size_t kFewestInFullSet = 50;
  if (hashed_files(kUsualFolder).size() >= kFewestInFullSet) return {.folders = {kUsualFolder}};
  const auto* bundle =
      std::ranges::find_if(kUsualBundles, [](const char* path) { return access(path, R_OK) == 0; });
  return {bundle != std::end(kUsualBundles) ? *bundle : "", {kUsualFolder}};
}

}  // namespace

Certificates read_certificates(std::string_view pem) {
  Certificates certificates;
  const ossl::Bio input = ossl::reader(pem);
  while (X509* next = PEM_read_bio_X509_AUX(input.get(), nullptr, ossl::supply_passphrase, nullptr))
    certificates.emplace_back(next);
  if (!certificates.empty() && ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE)
    ERR_clear_error();
  return certificates;
}

Certificates system_certificates() {
  const ossl::IgnoreErrors ignored;
  const Sources sources = find_sources();
  std::string pem = read_whole_file(sources.bundle).value_or("");
  for (const std::string& folder : sources.folders) {
    for (const std::string& path : hashed_files(folder))
      pem += "\n" + read_whole_file(path).value_or("");
  }
  return read_certificates(pem);
}

Result<X509_STORE*> Trust::shared_store() {
  if (shared_) return shared_.get();
  // OpenSSL takes a file that it cannot open for an empty one, and this store is kept for good.
  if (!Fd(open("/", O_PATH | O_CLOEXEC)) && (errno == EMFILE || errno == ENFILE))
    return fail_errno("open");
  shared_ = new_store();
  return shared_.get();
}

Store Trust::new_store() const {
  const ossl::IgnoreErrors ignored;
  Store store(X509_STORE_new());
  const Sources sources = includes_system_ ? find_sources() : Sources();
  if (!sources.bundle.empty()) X509_STORE_load_file(store.get(), sources.bundle.c_str());
  for (const std::string& folder : sources.folders)
    X509_STORE_load_path(store.get(), folder.c_str());
  for (const ossl::Certificate& certificate : others_)
    X509_STORE_add_cert(store.get(), certificate.get());
  return store;
}

}  // namespace spindle::tls
