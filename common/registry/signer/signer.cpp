#include "registry/signer/signer.hpp"

namespace referee::registry {

std::optional<provenance::SigningKey> load_signing_key(const Profile& profile) {
  if (!profile.signing_key_id) return std::nullopt;
  const std::string variable =
      profile.variables.contains("signing_key") ? profile.variables.at("signing_key") : "";
  const auto pem = llm::read_variable(profile.variables, "signing_key");
  const Path file = profile.file.parent_path() / kSigningKeyFile;
  if (!pem && !exists(file))
    throw make_setup_error(
        "signature.no_key",
        fmt::format("the signing key {} is neither in the variable `{}` nor in {}", *profile.signing_key_id,
                    variable, file.native()),
        fmt::format("put the key's PEM text in {}, or restore {}", variable, file.native()));
  provenance::SigningKey key =
      pem ? provenance::SigningKey::parse(*pem, variable) : provenance::SigningKey::load(file);
  if (const Digest id = key.get_public_key().get_id(); id != *profile.signing_key_id)
    throw make_setup_error(
        "signature.wrong_key",
        fmt::format("{} is not the key that the profile names", pem ? variable : file.native()),
        fmt::format("restore that key; or, to change keys, set signing_key_id to {}", id));
  return key;
}

}  // namespace referee::registry
