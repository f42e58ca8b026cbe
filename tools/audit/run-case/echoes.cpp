#include "echoes.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::audit {

void SourceLineSet::add_text(std::string text) {
  for (const auto line : split(texts_.emplace_back(std::move(text)), '\n')) {
    if (std::ranges::any_of(line, is_digit)) lines_.insert(trim(line));
  }
}

std::vector<std::size_t> SourceLineSet::find_byte_ranges(std::string_view output) const {
  std::vector<std::size_t> offsets;
  for (std::size_t start = 0, end = 0; start < output.size(); start = end) {
    end = std::min(output.find('\n', start), output.size() - 1) + 1;
    const std::string_view line = trim(output.substr(start, end - start));
    // R and a tracing shell put a prompt before the code that they show.
    const bool has_prompt = line.starts_with("> ") || line.starts_with("+ ");
    if (!lines_.contains(line) && !(has_prompt && lines_.contains(trim(line.substr(2))))) continue;
    if (offsets.empty() || offsets.back() != start) offsets.insert(offsets.end(), {start, start});
    offsets.back() = end;
  }
  return offsets;
}

}  // namespace referee::audit
