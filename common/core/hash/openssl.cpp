#include "core/hash/openssl.hpp"

#include <openssl/crypto.h>
#include <openssl/err.h>

#include "core/base/error.hpp"

namespace referee::inline core {

void initialize_openssl() {
  // OPENSSL_INIT_NO_ATEXIT skips freeing, at exit, memory that the kernel reclaims anyway.
  constexpr std::uint64_t kOptions = OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ADD_ALL_CIPHERS |
                                     OPENSSL_INIT_NO_ADD_ALL_DIGESTS | OPENSSL_INIT_NO_LOAD_CRYPTO_STRINGS |
                                     OPENSSL_INIT_NO_ATEXIT;
  require_openssl_success(OPENSSL_init_crypto(kOptions, nullptr) == 1, "OPENSSL_init_crypto");
}

void require_openssl_success(bool succeeded, std::string_view operation) {
  if (succeeded) return;
  throw make_internal_error(
      fmt::format("{} failed; `openssl errstr {:X}` prints the reason", operation, ERR_peek_last_error()));
}

}  // namespace referee::inline core
