#include "registry/profile/repository.hpp"

#include "core/regex/regex.hpp"

namespace referee::registry {

std::string get_branch_ref(std::string_view branch) { return fmt::format("refs/heads/{}", branch); }

bool is_github_name(std::string_view repository) {
  return Regex(R"(^[\w.-]+/[\w.-]+$)").search(repository) && RelativePath::parse(repository);
}

}  // namespace referee::registry
