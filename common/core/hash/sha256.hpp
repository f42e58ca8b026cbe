#pragma once

#include <memory>
#include <string_view>

#include "core/base/names.hpp"
#include "core/json/json.hpp"

struct evp_md_ctx_st;

namespace referee::inline core {

// An incremental SHA-256. It must not be used after finish().
class Sha256 {
 public:
  Sha256();
  void update(std::string_view bytes);
  Digest finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

Digest compute_sha256(std::string_view bytes);
// Returns the digest of the canonical serialization of `document`, which does not depend on its file's
// layout.
Digest compute_document_digest(const Json& document);

}  // namespace referee::inline core
