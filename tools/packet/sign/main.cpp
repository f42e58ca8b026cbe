#include "core/base/text.hpp"
#include "provenance/packet/integrity.hpp"
#include "provenance/signatures/signed_packet.hpp"

namespace referee {
namespace {

const Usage kUsage{
    .name = "sign",
    .summary = "Sign a packet's receipts and files. Of an audit's stages, only this one reads the key.",
    .example = "referee sign --packet .referee/ID --sign-key key.pem",
    .options = {{provenance::kPacketOption.name, provenance::kPacketOption.value,
                 "The packet to sign; without one, only check the key"},
                {"--sign-key", "FILE", "An Ed25519 private key, as PEM", true}},
};

// A signed packet is meant to be shared, so it must not contain the private key.
void require_key_absent(const Directory& packet, const provenance::SigningKey& key) {
  const std::string pem = key.to_pem();
  const std::string_view secret = split(pem, '\n').at(1);
  packet.walk([&](const DirectoryEntry& entry) {
    if (entry.kind != EntryKind::file) return true;
    std::string window;
    read_chunks(packet.open_file(RelativePath(entry.path)), entry.path, [&](std::string_view chunk) {
      window.erase(0, window.size() - std::min(window.size(), secret.size())).append(chunk);
      if (window.contains(secret))
        throw make_setup_error("signature.key_exposed",
                               fmt::format("the packet holds the signing key, in {}", entry.path),
                               "delete the packet, and keep the key away from the source");
    });
    return true;
  });
}

ExitCode run(const Args& args) {
  const provenance::SigningKey key = provenance::SigningKey::load(args.get_string("--sign-key"));
  const Digest id = key.get_public_key().get_id();
  if (args.has_option("--packet")) {
    // The instance name is the key's id, so a second signer does not replace the first signature.
    provenance::Stage stage(args, SafeName(id.str().substr(0, 16)));
    provenance::discard_unfinished_signature(stage);
    provenance::Packet packet(stage.get_path());
    if (const auto errors = provenance::check_integrity(packet, provenance::PartialOutputPolicy::reject);
        !errors.empty())
      throw Error(errors.front());
    require_key_absent(stage.get_directory(), key);
    provenance::sign_packet(stage, key);
    stage.log_event(fmt::format("Signed with the key {:.16}", id.str()));
    stage.commit();
  }
  args.print_result(Json::make_object({{"key_id", id}}), id.str() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_tool(argc, argv, referee::kUsage, referee::run); }
