// Keeps this machine's paths out of packets. In place of an absolute path, a packet stores a reference such
// as `<source>/my-study`. The map from references to paths is WORK/.referee-paths/ID.json, outside the
// packet, so stages can be rerun where the packet was made and a shared packet discloses only base names.
#pragma once

#include "core/cli/tool.hpp"
#include "core/json/record.hpp"

namespace referee::provenance {

// A record with fields that may contain local paths. It calls `visit(role, field)` for each of them.
template <class Record>
concept HasLocalPaths = requires(Record record, void (*visit)(std::string_view, std::string&)) {
  record.visit_local_paths(visit);
};

// Returns a reference to `value` if that is an absolute path, and stores it in the map of `packet`. Returns
// any other value unchanged. The caller must hold the packet's lock.
std::string store_local_path(const Path& packet, std::string_view role, const std::string& value);
// Returns the path that the reference `value` stands for, or `value` if the map of `packet` has no such key.
std::string resolve_local_path(const Path& packet, const std::string& value);

// Returns the command for a receipt: `--packet` is `.`, and other paths are reduced to `<role>/base-name`.
std::vector<std::string> redact_command(const Args& args);

template <class Record>
Json to_portable_json(const Path& packet, const Record& record) {
  if constexpr (HasLocalPaths<Record>) {
    Record portable = record;
    portable.visit_local_paths(
        [&](std::string_view role, std::string& value) { value = store_local_path(packet, role, value); });
    return to_json(portable);
  } else {
    return to_json(record);
  }
}

}  // namespace referee::provenance
