#include "provenance/signatures/keys.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>

#include "core/fs/file.hpp"
#include "core/hash/openssl_error.hpp"
#include "core/hash/sha256.hpp"

namespace referee::provenance {
namespace {

constexpr std::uint64_t kMaxKeyBytes = 1 << 16;
constexpr std::size_t kSignatureBytes = 64;

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Context = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* as_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// Returns null unless `pem` contains an Ed25519 key.
std::shared_ptr<EVP_PKEY> read_pem(std::string_view pem, decltype(&PEM_read_bio_PUBKEY) read) {
  const Bio source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  const std::shared_ptr<EVP_PKEY> key(read(source.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  return key && EVP_PKEY_get_id(key.get()) == EVP_PKEY_ED25519 ? key : nullptr;
}

std::string write_to_string(const std::function<int(BIO*)>& write) {
  const Bio sink(BIO_new(BIO_s_mem()), BIO_free);
  require_openssl_success(write(sink.get()) == 1, "key serialization");
  char* start = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(sink.get(), &start));
  return {start, size};
}

}  // namespace

PublicKey PublicKey::load(const Path& file) {
  if (auto key = read_pem(read_file(file, kMaxKeyBytes), PEM_read_bio_PUBKEY)) return PublicKey(key);
  throw make_setup_error("signature.bad_key", file.native() + " is not an Ed25519 public key in PEM form",
                         "get it from the signer, who writes it with `openssl pkey -pubout -in PRIVATE-KEY`");
}

Digest PublicKey::get_id() const {
  return compute_sha256(write_to_string([&](BIO* sink) { return i2d_PUBKEY_bio(sink, key_.get()); }));
}

std::string PublicKey::to_pem() const {
  return write_to_string([&](BIO* sink) { return PEM_write_bio_PUBKEY(sink, key_.get()); });
}

bool PublicKey::verify_signature(std::string_view message, std::string_view signature) const {
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  require_openssl_success(EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key_.get()) == 1,
                          "EVP_DigestVerifyInit");
  return EVP_DigestVerify(context.get(), as_bytes(signature), signature.size(), as_bytes(message),
                          message.size()) == 1;
}

SigningKey SigningKey::generate() {
  const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  require_openssl_success(key != nullptr, "EVP_PKEY_Q_keygen");
  return SigningKey(key);
}

SigningKey SigningKey::parse(std::string_view pem, std::string_view origin) {
  if (auto key = read_pem(pem, PEM_read_bio_PrivateKey)) return SigningKey(key);
  throw make_setup_error(
      "signature.bad_key",
      fmt::format("{} is not an Ed25519 private key in PEM form, with no passphrase", origin),
      "make one with `openssl genpkey -algorithm ed25519 -out key.pem`");
}

SigningKey SigningKey::load(const Path& file) { return parse(read_file(file, kMaxKeyBytes), file.native()); }

std::string SigningKey::to_pem() const {
  return write_to_string([&](BIO* sink) {
    return PEM_write_bio_PrivateKey(sink, key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

std::string SigningKey::sign(std::string_view message) const {
  const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(kSignatureBytes, '\0');
  std::size_t size = signature.size();
  require_openssl_success(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) == 1,
                          "EVP_DigestSignInit");
  require_openssl_success(EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()),
                                         &size, as_bytes(message), message.size()) == 1,
                          "EVP_DigestSign");
  return signature;
}

}  // namespace referee::provenance
