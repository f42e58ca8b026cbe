// What one stage read and wrote, stored as an in-toto statement with the link predicate.
#pragma once

#include "core/base/instant.hpp"
#include "provenance/packet/statement.hpp"

namespace referee::provenance {

enum class EventStatus : std::uint8_t { done, warning, failed };
REFEREE_ENUM(EventStatus, "done", "warning", "failed")

struct Event {
  Instant time;
  std::string stage;
  EventStatus status = EventStatus::done;
  std::string title;
  std::string detail;
  REFEREE_RECORD(JsonField("at", time), JsonField("stage", stage), JsonField("status", status),
                 JsonField("title", title), JsonField("detail", detail))
};

struct Receipt {
  std::string name;  // STAGE, or STAGE/NAME for one that repeats
  std::vector<std::string> command;
  std::string build;
  std::optional<Digest> build_sha256;  // of the manifest, if the build was admitted
  DigestMap inputs;
  DigestMap outputs;
  std::vector<Event> events;
  Digest sha256;  // of the receipt's file, if it was parsed from one
};

std::string get_receipt_path(std::string_view name);
std::string serialize_receipt(const Receipt& receipt);
// Throws `packet.receipt_damaged` unless `bytes` match the seal, a digest of the receipt that is embedded in
// it.
Receipt parse_receipt(std::string_view bytes, std::string_view path);

}  // namespace referee::provenance
