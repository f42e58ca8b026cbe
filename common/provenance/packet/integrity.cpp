#include "provenance/packet/integrity.hpp"

#include <algorithm>
#include <set>

namespace referee::provenance {
namespace {

// Returns false if the output `name` is outside the packet: a source tree that was hashed but not copied.
bool check_output(Packet& packet, const std::string& name, const Digest& digest, std::vector<Error>& errors) {
  if (!name.ends_with('/')) {
    packet.read_file(name);
    return true;
  }
  const std::string directory = name.substr(0, name.size() - 1);
  const Tree tree = packet.open_tree(directory);
  if (compute_tree_hash(tree.get_inventory().files) != digest || tree.get_inventory().tree_sha256 != digest) {
    throw make_setup_error(
        "packet.digest_mismatch",
        fmt::format("{} does not add up to the digest in its receipt", get_inventory_path(directory)),
        "restore it");
  }
  if (tree.get_inventory().location) return false;
  std::ranges::move(tree.find_differences(), std::back_inserter(errors));
  return true;
}

}  // namespace

std::vector<Error> check_integrity(Packet& packet, PartialOutputPolicy partial_outputs) {
  std::vector<Error> errors;
  std::set<std::string> reported;
  std::set<std::string> recorded;
  std::set<std::string> external_trees;
  for (const auto& receipt : packet.get_receipts()) {
    recorded.insert(get_receipt_path(receipt.name));
    for (const auto& [name, digest] : receipt.outputs) {
      try {
        if (!recorded.insert(name).second)
          throw make_setup_error("packet.two_producers", fmt::format("two receipts claim {}", name),
                                 "remove the false one");
        if (!check_output(packet, name, digest, errors)) external_trees.insert(name);
      } catch (const Error& error) {
        if (reported.insert(error.summary).second) errors.push_back(error);
      }
    }
  }
  packet.get_directory().walk([&](const DirectoryEntry& entry) {
    if (entry.path.starts_with(kTemporaryPrefix) && partial_outputs == PartialOutputPolicy::allow)
      return false;
    if (entry.kind == EntryKind::directory)
      return !recorded.contains(entry.path + "/") || external_trees.contains(entry.path + "/");
    if (!recorded.contains(entry.path)) {
      errors.push_back(make_setup_error("packet.unrecorded_file",
                                        fmt::format("no receipt vouches for {}", entry.path),
                                        "remove it, or rerun the stage that writes it"));
    }
    return false;
  });
  return errors;
}

}  // namespace referee::provenance
