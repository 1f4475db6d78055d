// The message authentication codes of OpenSSL's providers: CMAC, GMAC, KMAC, Poly1305 and others.
#include <openssl/core_names.h>

#include "engine/binding.h"
#include "modules/crypto/digest.h"

namespace spindle {
namespace {

// By OpenSSL's names for them. The numeric "size" is given apart.
using Settings = std::vector<std::pair<std::string, std::string>>;
using Context = Owned<EVP_MAC_CTX, EVP_MAC_CTX_free>;

Result<Context> start(const std::string& name, const std::string& key, Settings settings,
                      std::optional<size_t> size) {
  const Owned<EVP_MAC, EVP_MAC_free> algorithm(EVP_MAC_fetch(nullptr, name.c_str(), nullptr));
  if (!algorithm)
    return ossl::instead(Error::type("ERR_CRYPTO_INVALID_MAC", "Invalid MAC: " + name));
  Context context(EVP_MAC_CTX_new(algorithm.get()));
  std::vector<OSSL_PARAM> parameters;
  for (auto& [setting, value] : settings) {
    const bool is_text = setting == OSSL_MAC_PARAM_DIGEST || setting == OSSL_MAC_PARAM_CIPHER;
    parameters.push_back(
        is_text ? OSSL_PARAM_construct_utf8_string(setting.c_str(), value.data(), value.size())
                : OSSL_PARAM_construct_octet_string(setting.c_str(), value.data(), value.size()));
  }
  if (size) parameters.push_back(OSSL_PARAM_construct_size_t(OSSL_MAC_PARAM_SIZE, &*size));
  for (const OSSL_PARAM& parameter : parameters) {
    if (OSSL_PARAM_locate_const(EVP_MAC_settable_ctx_params(algorithm.get()), parameter.key) ==
        nullptr) {
      return fail(Error::type("ERR_INVALID_ARG_VALUE",
                              name + " does not take a " + parameter.key + " option"));
    }
  }
  parameters.push_back(OSSL_PARAM_construct_end());
  if (!context ||
      EVP_MAC_init(context.get(), ossl::data_of(key), key.size(), parameters.data()) != 1)
    return ossl::failure();
  return context;
}

Result<void> feed(const Context& context, std::string_view data) {
  if (EVP_MAC_update(context.get(), ossl::data_of(data), data.size()) != 1) return ossl::failure();
  return {};
}

Result<Bytes> tag_of(const Context& context) {
  return ossl::sized_output(
      [&](uint8_t* into, size_t* size) { return EVP_MAC_final(context.get(), into, size, *size); });
}

class Mac final : public js::Wrapped {
 public:
  explicit Mac(Context context) : context_(std::move(context)) {}

  static Result<Mac*> create(Realm& realm, const std::string& name, const std::string& key,
                             Settings settings, std::optional<size_t> size) {
    return start(name, key, std::move(settings), size).transform([&](Context context) {
      return js::make<Mac>(realm, std::move(context));
    });
  }
  Result<void> update(std::string_view data) { return feed(context_, data); }
  Result<Bytes> finish() { return tag_of(context_); }

 private:
  Context context_;
};

Result<Bytes> authenticate(const std::string& name, const std::string& key, Settings settings,
                           std::optional<size_t> size, const std::string& data) {
  return start(name, key, std::move(settings), size).and_then([&](const Context& context) {
    return feed(context, data).and_then([&] { return tag_of(context); });
  });
}

std::vector<std::string> mac_names() {
  std::vector<std::string> names;
  EVP_MAC_do_all_provided(
      nullptr, [](EVP_MAC* mac, void* all) { EVP_MAC_names_do_all(mac, collect_name, all); },
      &names);
  return names;
}

constexpr js::Member kMembers[] = {
    js::function<&Mac::create>("createMac"),
    js::function<&mac_names>("macNames"),
    js::pooled<&authenticate, Work::kCrypto>("authenticate"),
    js::type<Mac>("Mac"),
    js::method<&Mac::update>("update"),
    js::method<&Mac::finish>("finish"),
};

}  // namespace

extern constexpr js::Module kMacBinding{"mac", kMembers};

}  // namespace spindle
