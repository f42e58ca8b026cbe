// What distinguishes one entry format from another.
#pragma once

#include "core/tree/files.hpp"
#include "registry/entry/proof_source.hpp"
#include "registry/entry/review_fields.hpp"

namespace referee::registry {

struct EntryInputs {
  std::string mechanical_report;  // this and `workflow_run` are archived byte for byte
  std::string workflow_run;
  ReportDocument report;
  ReviewDocument review;
  ProofMetadata metadata;  // empty for a study
  std::string fallback_title;
  FileMap render;  // render-result/
  RelativePath render_entrypoint;
};

struct EntryFormat {
  std::string_view entry_schema;    // a path in the database
  std::string_view scores_schema;   // likewise; empty if the database stores no scores
  std::string_view render_key;      // of the rendered bundle in an entry
  std::string_view archive_key;     // of the archive's name in an item of `preservation.repositories`
  bool allows_serial_gaps = false;  // whether an identifier that was public but never registered is skipped
  bool has_archive_owner = false;   // whether `preservation` has `archive_owner`
  // Returns the fields that are specific to the format, or throws if `inputs` cannot be registered. They do
  // not depend on the identifier, so a submission can be rejected before one is reserved.
  Json (*make_fields)(const EntryInputs& inputs) = nullptr;
};

const EntryFormat& get_native_format();

}  // namespace referee::registry
