#include "proof/project/ilean_index.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/json/or_empty.hpp"

namespace referee::proof {
namespace {

constexpr std::string_view kIleanOrigin = "the Challenge's .ilean";

struct IleanIndex {
  struct Reference {
    OrEmpty<std::vector<Json>> definition;  // a SourceRange, optionally followed by other values
    REFEREE_RECORD(JsonField("definition", definition))
  };
  OrEmpty<std::vector<Json>> direct_imports;  // each is an array that starts with the module's name
  OrEmpty<std::map<std::string, std::vector<std::size_t>>> declarations;  // two SourceRanges each
  OrEmpty<std::map<std::string, Reference>> references;  // keyed by the JSON text {"c": {"n": NAME}}
  REFEREE_RECORD(JsonField("directImports", direct_imports), JsonField("decls", declarations),
                 JsonField("references", references))
};

// Lines and columns are 0-based, and columns count UTF-16 code units.
struct SourceRange {
  std::size_t first_line;
  std::size_t first_column;
  std::size_t last_line;
  std::size_t end_column;
};

struct DeclarationRanges {
  SourceRange declaration;
  SourceRange name;
};

SourceRange to_source_range(std::span<const std::size_t> values) {
  return {values[0], values[1], values[2], values[3]};
}

std::string_view skip_columns(std::string_view line, std::size_t column_count) {
  for (std::size_t units = 0; units < column_count && !line.empty();)
    units += take_code_point(line) > 0xFFFF ? 2 : 1;
  return line;
}

// Returns whether `ranges` lie within `lines`, and the name written there is a suffix of `full_name`.
bool has_name_at(std::span<const std::string_view> lines, const DeclarationRanges& ranges,
                 const std::vector<std::string>& full_name) {
  const auto& [declaration, name] = ranges;
  if (declaration.first_line > declaration.last_line || declaration.last_line >= lines.size() ||
      name.first_line >= lines.size() || name.first_line != name.last_line ||
      name.first_column >= name.end_column)
    return false;
  std::string_view text = skip_columns(lines[name.first_line], name.first_column);
  text.remove_suffix(skip_columns(lines[name.first_line], name.end_column).size());
  auto written_name = split_lean_name(text);
  if (written_name.front() == "_root_") written_name.erase(written_name.begin());
  return !written_name.empty() && written_name.size() <= full_name.size() &&
         std::equal(written_name.rbegin(), written_name.rend(), full_name.rbegin());
}

// `decls` omits a declaration that mentions no constant, but `references` still has the range of its name.
// The declaration is then taken to extend from its doc comment to the end of its name.
DeclarationRanges infer_declaration_ranges(std::span<const std::string_view> lines, const SourceRange& name) {
  std::size_t first_line = name.first_line;
  if (first_line > 0 && first_line < lines.size() && trim(lines[first_line - 1]).ends_with("-/")) {
    std::size_t comment_line = first_line - 1;
    while (comment_line > 0 && !lines[comment_line].contains("/-")) --comment_line;
    if (lines[comment_line].contains("/--")) first_line = comment_line;
  }
  return {.declaration = {first_line, 0, name.last_line, name.end_column}, .name = name};
}

}  // namespace

void read_ilean_index(std::string_view ilean, std::string_view challenge_text, ProofReport& report) {
  const auto index = parse_record<IleanIndex>(ilean, kIleanOrigin);
  for (const auto& import : index.direct_imports) {
    if (!import.get_items().empty())
      report.challenge.direct_imports.push_back(import.get_items().front().get_string());
  }
  // The value is nullopt for a malformed entry of `decls`.
  std::map<std::vector<std::string>, std::optional<DeclarationRanges>> ranges_by_name;
  for (const auto& [name, values] : index.declarations) {
    auto& ranges = ranges_by_name[split_lean_name(name)];
    if (values.size() == 8) ranges = {to_source_range(values), to_source_range(std::span(values).subspan(4))};
  }

  const auto lines = split(challenge_text, '\n');
  for (const auto& [key, reference] : index.references) {
    if (reference.definition.empty()) continue;
    Json::Array values = reference.definition;
    values.resize(4);
    const SourceRange name = to_source_range(from_json<std::vector<std::size_t>>(values, kIleanOrigin));
    ranges_by_name.try_emplace(
        split_lean_name(parse_json(key, kIleanOrigin).resolve_pointer("/c/n").get_string()),
        infer_declaration_ranges(lines, name));
  }

  for (const auto& target : report.comparator.list_targets()) {
    const auto full_name = split_lean_name(target);
    if (const auto& ranges = ranges_by_name[full_name]; ranges && has_name_at(lines, *ranges, full_name))
      report.challenge.declarations.push_back(
          {target, ranges->declaration.first_line + 1, ranges->declaration.last_line + 1});
  }
}

}  // namespace referee::proof
