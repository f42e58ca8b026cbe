// Ed25519 keys, in the PEM forms that `openssl genpkey` and `openssl pkey -pubout` write.
#pragma once

#include <memory>

#include "core/base/environment.hpp"
#include "core/base/names.hpp"

struct evp_pkey_st;

namespace referee::provenance {

class PublicKey {
 public:
  explicit PublicKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}
  static PublicKey load(const Path& file);

  // Returns the SHA-256 of the key's DER encoding.
  [[nodiscard]] Digest get_id() const;
  [[nodiscard]] std::string to_pem() const;
  [[nodiscard]] bool verify_signature(std::string_view message, std::string_view signature) const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
};

class SigningKey {
 public:
  static SigningKey generate();
  // `origin` names `pem` in error messages, which never quote it.
  static SigningKey parse(std::string_view pem, std::string_view origin);
  static SigningKey load(const Path& file);

  [[nodiscard]] PublicKey get_public_key() const { return PublicKey(key_); }
  [[nodiscard]] std::string to_pem() const;
  // Ed25519 is deterministic, so a stage that is rerun writes the same signature.
  [[nodiscard]] std::string sign(std::string_view message) const;

 private:
  explicit SigningKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}

  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace referee::provenance
