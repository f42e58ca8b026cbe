// Reads a packet. Each file is read once and verified against its receipt, so the caller gets exactly the
// bytes that were hashed.
#pragma once

#include "core/tree/tree.hpp"
#include "provenance/packet/local_paths.hpp"
#include "provenance/packet/receipt.hpp"

namespace referee::provenance {

enum class PacketKind : std::uint8_t { audit, review };
REFEREE_ENUM(PacketKind, "audit", "review")

struct PacketMarker {
  static constexpr std::string_view kFile = "referee-packet.json";
  static constexpr int kFormat = 1;

  int format = kFormat;
  PacketKind kind = PacketKind::audit;
  SafeName id;
  REFEREE_RECORD(JsonField("format", format), JsonField("kind", kind), JsonField("id", id))
};

std::string get_inventory_path(std::string_view tree);

// Loads every receipt in `packet` except `excluded_name`. The error for a damaged one is passed to
// `on_damage`.
std::vector<Receipt> load_receipts(const Directory& packet, std::string_view excluded_name,
                                   const std::function<void(const Error&)>& on_damage);

class Packet {
 public:
  explicit Packet(const Path& path);
  Packet(const Path& path, std::vector<Receipt> receipts);
  Packet(const Packet&) = delete;
  Packet& operator=(const Packet&) = delete;
  ~Packet() = default;

  [[nodiscard]] const Path& get_path() const { return directory_.get_path(); }
  [[nodiscard]] const Directory& get_directory() const { return directory_; }
  [[nodiscard]] const std::vector<Receipt>& get_receipts() const { return receipts_; }
  // Returns the receipt that lists `name` among its outputs, or null.
  [[nodiscard]] const Receipt* find_producer(std::string_view name) const;
  [[nodiscard]] bool contains(std::string_view name) const { return find_producer(name) != nullptr; }
  // Returns an input of `receipt` that another stage has since rewritten or removed.
  [[nodiscard]] std::optional<std::string> find_outdated_input(const Receipt& receipt) const;
  // Throws `packet.stale` if the producer of `name` has an outdated input.
  void require_current(std::string_view name) const;

  PacketMarker load_marker();
  std::string read_file(std::string_view name);
  template <class Record>
  Record load(std::string_view name = Record::kFile) {
    auto record = parse_record<Record>(read_file(name), name);
    if constexpr (HasLocalPaths<Record>) {
      record.visit_local_paths([this](std::string_view /*role*/, std::string& value) {
        value = resolve_local_path(get_path(), value);
      });
    }
    return record;
  }
  // `name` has no final slash. The tree must not outlive the packet.
  Tree open_tree(std::string_view name);

 protected:
  Directory directory_;
  std::vector<Receipt> receipts_;
  DigestMap inputs_;
};

}  // namespace referee::provenance
