// The fields of a database entry that the public site shows, in either registry format.
#pragma once

#include "core/base/instant.hpp"
#include "core/json/record.hpp"

namespace referee {

struct PublicRecord {
  SafeName id;
  int version = 0;
  Instant registered_at;
  std::string title;
  std::string abstract;
  std::vector<std::string> authors;
  std::string source_repository;
  std::string source_commit;
  std::vector<std::string> reviewer_models;
  std::vector<std::string> review_warnings;
  std::string verdict;  // "proved" for a proof

  // Paths in the database. The two directories end in a slash.
  std::string render_directory;
  std::string render_entrypoint;  // relative to `render_directory`
  std::string evidence_directory;

  // Paths relative to the site's files/, which are set when the files are copied.
  std::vector<std::string> evidence_paths;  // percent-encoded
  std::optional<std::string> signature_path;

  // Returns `ID-vVERSION`, the base name of the entry's files.
  [[nodiscard]] std::string get_stem() const { return fmt::format("{}-v{}", id, version); }
};

// `render_key` is the key that describes the render in the registry's format. `origin` names `entry` in
// errors.
PublicRecord parse_public_record(const Json& entry, std::string_view render_key, std::string_view origin);

}  // namespace referee
