#include "audit/tracing/run_output.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::audit {
namespace {

// Replaces the bytes in `ranges` with spaces, except line breaks, so that line numbers are unchanged.
std::string blank_byte_ranges(std::string text, std::span<const std::size_t> ranges) {
  for (; ranges.size() >= 2; ranges = ranges.subspan(2)) {
    for (std::size_t offset = ranges[0]; offset < std::min(ranges[1], text.size()); ++offset) {
      if (text[offset] != '\n') text[offset] = ' ';
    }
  }
  return text;
}

std::string collect_fraction_digits(std::string_view text) {
  std::string digits;
  for (auto offset = text.find('.'); offset != std::string_view::npos; offset = text.find('.', offset)) {
    for (++offset; offset < text.size() && is_digit(text[offset]); ++offset) digits += text[offset];
  }
  return digits;
}

}  // namespace

RunOutput::RunOutput(provenance::Packet& packet, RunFiles files)
    : run(packet.load<Run>(files.get_record_path())) {
  if (packet.contains(files.get_models_path())) captures = packet.load<Captures>(files.get_models_path());
  if (!run.was_started()) return;
  // Release 0.1.0 stored no echoes or outputs for a run that did not finish.
  const bool has_outputs = run.is_finished() || packet.contains(files.get_echoes_path());
  auto excluded =
      has_outputs ? packet.load<ExcludedOutputRanges>(files.get_echoes_path()) : ExcludedOutputRanges();
  const auto add_text = [&](const std::string& name, const std::string& file, std::string text) {
    texts_.push_back({name, blank_byte_ranges(std::move(text), excluded.byte_ranges[file])});
  };
  add_text("stdout", files.get_stdout_path(), stdout_text = packet.read_file(files.get_stdout_path()));
  if (has_outputs) {
    const Tree outputs = packet.open_tree(files.get_outputs_directory());
    for (const auto& file : run.written_files) {
      if (!file.exclusion_reason)
        add_text(file.path.str(), fmt::format("{}/{}", files.get_outputs_directory(), file.path),
                 outputs.read_document(file.path.str()));
    }
  }
  add_text("stderr", files.get_stderr_path(), packet.read_file(files.get_stderr_path()));
}

std::optional<OutputMatch> RunOutput::find_number(std::span<const NumberQuery> queries,
                                                  std::string_view file) {
  for (auto& [name, text, index] : texts_) {
    if (!file.empty() && file != name) continue;
    for (const NumberQuery& query : queries) {
      if (!index) index.emplace(name, text);
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it does not follow structured bindings
      if (auto match = index->find_number(query)) return match;
    }
  }
  return std::nullopt;
}

bool RunOutput::has_same_fractions(const RunOutput& other) const {
  return std::ranges::equal(texts_, other.texts_, [](const Text& a, const Text& b) {
    return collect_fraction_digits(a.text) == collect_fraction_digits(b.text);
  });
}

}  // namespace referee::audit
