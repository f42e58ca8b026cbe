// One conditional write to the state repository, under construction.
#pragma once

#include <concepts>

#include "registry/forge/forge.hpp"
#include "registry/submission/submission.hpp"

namespace referee::registry {

struct StoredJson {
  Json document;
  system::BlobId revision;
};

// The class of a pointer to a member of Submission.
template <class Record>
concept SubmissionPart = std::derived_from<Submission, Record>;

// Edits a submission's stored document in place, so that unknown keys and the key order are retained. Fields
// are named by the members of Submission: `change.set(&Submission::registration_consent, true)`.
class StateChange {
 public:
  // `state` is null for a new submission, and for a change that only calls write_document().
  StateChange(Json state, Instant now) : now(now), state_(std::move(state)) {}

  [[nodiscard]] const Json& get_state() const { return state_; }
  // Returns the field's value, including the edits so far.
  template <SubmissionPart Record, class T>
  [[nodiscard]] T get(T Record::* member) const {
    return read_lenient<T>(get_json(member));
  }
  template <SubmissionPart Record, class T>
  [[nodiscard]] const Json& get_json(T Record::* member) const {
    return state_[get_json_key(member)];
  }

  // nullopt is written as null.
  template <SubmissionPart Record, class T>
  void set(T Record::* member, const std::type_identity_t<T>& value) {
    set_field(state_, member, value);
  }
  // For a value that has keys which T lacks.
  template <SubmissionPart Record, class T>
  void set_json(T Record::* member, Json value) {
    state_.set(get_json_key(member), std::move(value));
  }
  // Appends `item` to an array field, which may be null or absent.
  template <SubmissionPart Record, class T>
  void append(T Record::* member, Json item) {
    Json items = get_json(member);
    items.push_back(std::move(item));
    set_json(member, std::move(items));
  }
  template <SubmissionPart... Record, class... T>
  void erase(T Record::*... members) {
    (state_.erase(get_json_key(members)), ...);
  }

  // Sets `status`, and appends an item with `note` to `events`.
  void set_status(std::string_view status, std::string_view note);
  // Adds a write of another state file, conditional on the revision of `previous`. It precedes the write of
  // the submission's state, and may succeed even if that fails.
  void write_document(RelativePath path, const Json& document, const std::optional<StoredJson>& previous);

  const Instant now;
  std::vector<StateWrite> writes;

 private:
  Json state_;
};

}  // namespace referee::registry
