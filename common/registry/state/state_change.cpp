#include "registry/state/state_change.hpp"

namespace referee::registry {

void StateChange::set_status(std::string_view status, std::string_view note) {
  const StatusEvent event{.time = now.str(), .status = std::string(status), .note = std::string(note)};
  set(&Submission::status, event.status);
  append(&Submission::events, to_json(event));
}

void StateChange::write_document(RelativePath path, const Json& document,
                                 const std::optional<StoredJson>& previous) {
  writes.push_back(
      {.path = std::move(path),
       .bytes = write_json(document, JsonLayout::state_file),
       .expected = previous.transform([](const StoredJson& stored) { return stored.revision; })});
}

}  // namespace referee::registry
