// Hashes and HMACs. Most begin and end before the next one begins, so they borrow the realm's one
// `Hasher`; only one that overlaps another moves into a wrapper of its own.
#include <openssl/hmac.h>

#include "engine/binding.h"
#include "modules/buffer/encoding.h"
#include "modules/crypto/digest.h"

namespace spindle {
namespace {

using Output = js::Typed<"(string | Buffer)">;
using Input = js::Typed<"(string | ArrayBufferView)">;

class Hasher {
 public:
  // With a key it is an HMAC. Only an extendable function takes any `length` but its own.
  Result<void> start(Digest digest, std::optional<std::string_view> key,
                     std::optional<uint32_t> length) {
    algorithm_ = digest.algorithm;
    is_keyed_ = key.has_value();
    if (is_keyed_) {
      if (!keyed_) keyed_.reset(HMAC_CTX_new());
      // A null key would mean the previous one.
      if (HMAC_Init_ex(keyed_.get(), key->empty() ? "" : key->data(), static_cast<int>(key->size()),
                       algorithm_, nullptr) != 1) {
        return ossl::failure();
      }
    } else {
      if (!plain_) plain_.reset(EVP_MD_CTX_new());
      if (EVP_DigestInit_ex2(plain_.get(), algorithm_, nullptr) != 1) return ossl::failure();
    }
    return set_length(length);
  }

  Result<void> copy(const Hasher& from, std::optional<uint32_t> length) {
    algorithm_ = from.algorithm_;
    plain_.reset(from.is_keyed_ ? nullptr : EVP_MD_CTX_dup(from.plain_.get()));
    if (!plain_) return ossl::failure();
    return set_length(length);
  }

  void update(ByteView bytes) {
    if (algorithm_ == nullptr) return;
    if (is_keyed_)
      HMAC_Update(keyed_.get(), bytes.data(), bytes.size());
    else
      EVP_DigestUpdate(plain_.get(), bytes.data(), bytes.size());
  }

  Result<void> update(Realm& realm, js::Value data, Encoding encoding) {
    if (!data->IsString()) {
      update(js::bytes_of(data).value_or(ByteSpan()));
      return {};
    }
    const auto text = data.As<v8::String>();
    constexpr int kShort = 1024;
    if (text->Length() > kShort) {
      return string_to_bytes(realm, text, encoding).transform([&](Bytes bytes) {
        update(bytes.span());
      });
    }
    uint8_t room[3 * kShort];
    update(ByteView(room, write_string(realm, text, encoding, room)));
    return {};
  }

  Result<Bytes> finish() {
    Result<Bytes> bytes = Bytes::allocate(length_);
    if (bytes && !finish_into(bytes->data())) return ossl::failure();
    return bytes;
  }

  Result<Output> finish(Realm& realm, std::optional<Encoding> encoding) {
    if (!encoding || length_ > EVP_MAX_MD_SIZE) {
      return finish().transform([&](Bytes bytes) {
        return Output{js::to_js(realm, EncodedBytes{std::move(bytes), encoding})};
      });
    }
    uint8_t room[EVP_MAX_MD_SIZE];
    if (!finish_into(room)) return ossl::failure();
    return Output{js::to_js(realm, bytes_to_string(realm, ByteView(room, length_), *encoding))};
  }

 private:
  Result<void> set_length(std::optional<uint32_t> length) {
    int natural = EVP_MD_get_size(algorithm_);
    is_extendable_ = EVP_MD_xof(algorithm_) == 1;
    if (is_extendable_ && natural <= 0)
      natural = EVP_MD_is_a(algorithm_, "SHAKE128") == 1 ? 16 : 32;
    length_ = length.value_or(natural);
    if (is_extendable_ || std::cmp_equal(length_, natural)) return {};
    algorithm_ = nullptr;
    ERR_raise(ERR_LIB_EVP, EVP_R_NOT_XOF_OR_INVALID_LENGTH);
    return ossl::failure();
  }

  bool finish_into(uint8_t* into) {
    if (algorithm_ == nullptr) return false;
    if (length_ == 0) return true;
    if (is_keyed_) return HMAC_Final(keyed_.get(), into, nullptr) == 1;
    if (is_extendable_) return EVP_DigestFinalXOF(plain_.get(), into, length_) == 1;
    return EVP_DigestFinal_ex(plain_.get(), into, nullptr) == 1;
  }

  const EVP_MD* algorithm_ = nullptr;
  ossl::DigestContext plain_;
  Owned<HMAC_CTX, HMAC_CTX_free> keyed_;
  size_t length_ = 0;
  bool is_keyed_ = false;
  bool is_extendable_ = false;
};

struct OwnHasher final : js::Wrapped {
  Hasher hasher;
};

// `hash()` has another, so that it never displaces a hash in progress.
struct OneShotHasher : Hasher {};

// Absent for the hash that is borrowing the realm's.
using Place = std::optional<OwnHasher*>;

Hasher& hasher_at(Realm& realm, Place place) {
  return place ? (*place)->hasher : realm.state<Hasher>();
}

Result<void> start_hash(Realm& realm, Digest digest, std::optional<uint32_t> length) {
  return realm.state<Hasher>().start(digest, {}, length);
}

Result<void> start_hmac(Realm& realm, Digest digest, std::string_view key) {
  return realm.state<Hasher>().start(digest, key, {});
}

OwnHasher* move_out(Realm& realm) {
  auto* own = js::make<OwnHasher>(realm);
  std::swap(own->hasher, realm.state<Hasher>());
  return own;
}

Result<OwnHasher*> copy(Realm& realm, Place from, std::optional<uint32_t> length) {
  auto* own = js::make<OwnHasher>(realm);
  return own->hasher.copy(hasher_at(realm, from), length).transform([own] { return own; });
}

Result<void> update(Realm& realm, Place place, Input data, Encoding encoding) {
  return hasher_at(realm, place).update(realm, data.value, encoding);
}

Result<Output> finish(Realm& realm, Place place, std::optional<Encoding> encoding) {
  return hasher_at(realm, place).finish(realm, encoding);
}

Result<Output> hash_now(Realm& realm, Digest digest, Input data, std::optional<Encoding> encoding,
                        std::optional<uint32_t> length) {
  Hasher& hasher = realm.state<OneShotHasher>();
  return hasher.start(digest, {}, length)
      .and_then([&] { return hasher.update(realm, data.value, Encoding::kUtf8); })
      .and_then([&] { return hasher.finish(realm, encoding); });
}

Result<Bytes> hash(Digest digest, const std::string& data, const std::optional<std::string>& key,
                   std::optional<uint32_t> length) {
  Hasher hasher;
  return hasher.start(digest, key, length).and_then([&] {
    hasher.update(as_bytes(data));
    return hasher.finish();
  });
}

// Zero for an extendable function.
int digest_size(Digest digest) {
  return EVP_MD_xof(digest.algorithm) == 1 ? 0 : EVP_MD_get_size(digest.algorithm);
}

std::vector<std::string> hash_names() {
  std::vector<std::string> names;
  EVP_MD_do_all_provided(
      nullptr, [](EVP_MD* digest, void* all) { EVP_MD_names_do_all(digest, collect_name, all); },
      &names);
  // The older table's spelling comes last, and so is the one that a script keeps.
  EVP_MD_do_all_sorted(
      [](const EVP_MD*, const char* name, const char*, void* all) {
        static_cast<std::vector<std::string>*>(all)->emplace_back(name);
      },
      &names);
  std::erase_if(names, [](const std::string& name) { return fetch_digest(name) == nullptr; });
  return names;
}

constexpr js::Member kMembers[] = {
    js::function<&find_digest>("findDigest"),
    js::function<&digest_size>("digestSize"),
    js::function<&hash_names>("hashNames"),
    js::function<&start_hash>("startHash"),
    js::function<&start_hmac>("startHmac"),
    js::function<&move_out>("moveOut"),
    js::function<&copy>("copy"),
    js::function<&update>("update"),
    js::function<&finish>("finish"),
    js::function<&hash_now>("hashNow"),
    js::pooled<&hash, Work::kCrypto>("hash"),
    js::type<OwnHasher>("Hasher"),
};

}  // namespace

extern constexpr js::Module kHashBinding{"hash", kMembers};

}  // namespace spindle
