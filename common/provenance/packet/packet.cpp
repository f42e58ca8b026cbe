#include "provenance/packet/packet.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"

namespace referee::provenance {
namespace {

// Larger than kMaxDocumentBytes, which the inventory of the largest allowed package exceeds.
constexpr std::uint64_t kMaxPacketFileBytes = std::uint64_t{1} << 30;

std::string format_stage_command(const Receipt& receipt) {
  const auto parts = split(receipt.name, '/');
  // The instance name of a `sign` receipt is a key id, not a --step.
  return parts.size() == 1 || parts[0] == "sign" ? std::string(parts[0])
                                                 : fmt::format("`{} --step {}`", parts[0], parts[1]);
}

}  // namespace

std::string get_inventory_path(std::string_view tree) { return fmt::format("{}.inventory.json", tree); }

std::vector<Receipt> load_receipts(const Directory& packet, std::string_view excluded_name,
                                   const std::function<void(const Error&)>& on_damage) {
  std::vector<Receipt> receipts;
  packet.walk([&](const DirectoryEntry& entry) {
    if (entry.path != "receipts" && !entry.path.starts_with("receipts/")) return false;
    if (entry.kind == EntryKind::file && entry.path.ends_with(".json") &&
        entry.path != get_receipt_path(excluded_name)) {
      try {
        const Fd file = packet.open_file(RelativePath(entry.path));
        receipts.push_back(parse_receipt(read_all(file, entry.path, kMaxPacketFileBytes), entry.path));
      } catch (const Error& error) {
        on_damage(error);
      }
    }
    return true;
  });
  return receipts;
}

Packet::Packet(const Path& path)
    : directory_(path), receipts_(load_receipts(directory_, "", [](const Error& error) { throw error; })) {}

Packet::Packet(const Path& path, std::vector<Receipt> receipts)
    : directory_(path), receipts_(std::move(receipts)) {}

const Receipt* Packet::find_producer(std::string_view name) const {
  const auto found =
      std::ranges::find_if(receipts_, [&](const Receipt& receipt) { return receipt.outputs.contains(name); });
  return found == receipts_.end() ? nullptr : &*found;
}

std::optional<std::string> Packet::find_outdated_input(const Receipt& receipt) const {
  for (const auto& [name, digest] : receipt.inputs) {
    if (const Receipt* source = find_producer(name)) {
      if (source->outputs.find(name)->second != digest) return name;
      continue;
    }
    // A file in a tree is current if the tree's inventory is, and the inventory is an input too.
    auto slash = name.find('/');
    while (slash != std::string::npos && !contains(name.substr(0, slash + 1)))
      slash = name.find('/', slash + 1);
    if (slash == std::string::npos) return name;
  }
  return std::nullopt;
}

void Packet::require_current(std::string_view name) const {
  const Receipt* receipt = find_producer(name);
  const auto input = receipt != nullptr ? find_outdated_input(*receipt) : std::nullopt;
  if (!input) return;
  throw make_setup_error(
      "packet.stale",
      fmt::format("{} is out of date: {} made it from another {}", name, receipt->name, *input),
      fmt::format("rerun {} and the stages after it", format_stage_command(*receipt)));
}

PacketMarker Packet::load_marker() {
  if (!directory_.contains(std::string(PacketMarker::kFile))) {
    throw make_setup_error(
        "packet.not_a_packet",
        fmt::format("{} is not a packet: it has no {}", get_path().native(), PacketMarker::kFile),
        "name the directory of one run, such as .referee/ID");
  }
  auto marker = load<PacketMarker>();
  if (marker.format > PacketMarker::kFormat) {
    throw make_setup_error("packet.newer_format",
                           fmt::format("{} has packet format {}", get_path().native(), marker.format),
                           "use a later release of referee");
  }
  return marker;
}

std::string Packet::read_file(std::string_view name) {
  const Receipt* receipt = find_producer(name);
  if (receipt == nullptr) {
    throw make_setup_error("packet.no_receipt",
                           fmt::format("no receipt in {} vouches for {}", get_path().native(), name),
                           "run the stage that writes it first");
  }
  const std::string next_action =
      fmt::format("restore it, or rerun {} and the stages after it", format_stage_command(*receipt));
  const Fd file = directory_.try_open_file(RelativePath(name));
  if (!file)
    throw make_setup_error("packet.file_missing",
                           fmt::format("{} was removed after {} wrote it", name, receipt->name), next_action);

  std::string bytes = read_all(file, name, kMaxPacketFileBytes);
  const Digest& recorded = receipt->outputs.find(name)->second;
  if (const Digest actual = compute_sha256(bytes); actual != recorded) {
    throw make_setup_error("packet.digest_mismatch",
                           fmt::format("{} changed after {} wrote it", name, receipt->name), next_action)
        .with_evidence(fmt::format("recorded: sha256:{}\nfound:    sha256:{}", recorded, actual));
  }
  require_current(name);
  inputs_[std::string(name)] = recorded;
  return bytes;
}

Tree Packet::open_tree(std::string_view name) {
  auto inventory = load<Inventory>(get_inventory_path(name));
  if (inventory.location) inventory.location = resolve_local_path(get_path(), *inventory.location);
  Path root = inventory.location ? Path(*inventory.location) : absolute(get_path() / name);
  if (!inventory.location && is_symlink(root)) {
    throw make_setup_error("packet.digest_mismatch", fmt::format("{}/ was replaced by a link", name),
                           "restore it");
  }
  return {std::move(root), fmt::format("{}/", name), std::move(inventory),
          [this](const std::string& file, const Digest& digest) { inputs_[file] = digest; }};
}

}  // namespace referee::provenance
