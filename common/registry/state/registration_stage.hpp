// What the tools from register to finalize share. Each works from the registry's live state, so it takes a
// submission's id or its packet, and leaves a receipt if the packet exists.
#pragma once

#include "provenance/packet/stage.hpp"
#include "registry/state/registry.hpp"

namespace referee::registry {

std::vector<Option> make_registration_options(std::vector<Option> options = {});

struct RegistrationTarget {
  explicit RegistrationTarget(const Args& args);

  [[nodiscard]] std::unique_ptr<provenance::Stage> open_stage(const Args& args) const;

  std::optional<Path> packet;
  std::optional<review::ReviewRequest> request;
  SubmissionId id;
  Registry registry;
};

inline constexpr Option kDryRunOption{"--dry-run", "",
                                      "Check everything, and change nothing outside the packet"};

// Saves a summary of the registration as `file` in `stage`, unless that is null, and logs `action` with the
// entry's name. Prints `result`, which defaults to the entry's name.
void finish_registration_stage(const Args& args, provenance::Stage* stage, const Submission& submission,
                               std::string_view file, std::string_view action,
                               const std::optional<std::string>& result = std::nullopt);

}  // namespace referee::registry
