#include "core/hash/sha256.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "core/hash/openssl.hpp"

namespace referee::inline core {
namespace {

// Fetched once, because EVP_sha256() would search the providers again for every digest.
const EVP_MD* get_sha256_algorithm() {
  static const EVP_MD* const algorithm = [] {
    initialize_openssl();
    return EVP_MD_fetch(nullptr, "SHA2-256", nullptr);
  }();
  require_openssl_success(algorithm != nullptr, "EVP_MD_fetch(SHA2-256)");
  return algorithm;
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!context_) throw std::bad_alloc();
  require_openssl_success(EVP_DigestInit_ex2(context_.get(), get_sha256_algorithm(), nullptr) == 1,
                          "EVP_DigestInit_ex2");
}

void Sha256::update(std::string_view bytes) {
  require_openssl_success(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1,
                          "EVP_DigestUpdate");
}

Digest Sha256::finish() {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::array<unsigned char, SHA256_DIGEST_LENGTH> raw{};
  require_openssl_success(EVP_DigestFinal_ex(context_.get(), raw.data(), nullptr) == 1, "EVP_DigestFinal_ex");
  std::string hex;
  hex.reserve(2 * raw.size());
  for (const unsigned char byte : raw) {
    hex.push_back(kHex[byte >> 4]);
    hex.push_back(kHex[byte & 15]);
  }
  return Digest(hex);
}

Digest compute_sha256(std::string_view bytes) {
  Sha256 hash;
  hash.update(bytes);
  return hash.finish();
}

Digest compute_document_digest(const Json& document) {
  return compute_sha256(write_json(document, JsonLayout::canonical));
}

}  // namespace referee::inline core
