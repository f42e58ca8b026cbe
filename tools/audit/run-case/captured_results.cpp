// Each process of the run appends a ResultLine to results/START_TIME-PID for each result, and a byte to
// `dropped_results` or `skipped` for each one that is past a limit.
#include "captured_results.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "aliases.hpp"
#include "audit/schema/computed_table.hpp"
#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxResultCount = 20'000;
constexpr std::size_t kMaxResultFileCount = 20'000;
constexpr std::size_t kMaxResultRowCount = 500;
constexpr std::size_t kMaxResultColumnCount = 100;
constexpr std::size_t kMaxResultNameCount = 300;
constexpr std::size_t kMaxResultLabelLength = 300;
constexpr std::uint64_t kMaxResultInputBytes = std::uint64_t{64} << 20;
constexpr std::uint64_t kMaxResultOutputBytes = kMaxDocumentBytes / 2;
// A value that needs no more significant digits is assumed to have been rounded.
constexpr int kMaxRoundedDigitCount = 7;

using ResultValues = std::vector<std::optional<double>>;

struct ResultLine {
  ComputedKind kind = ComputedKind::table;
  std::optional<std::string> name, file;
  std::optional<std::size_t> line, traced_statement;
  std::vector<std::string> columns, labels, statistic_names;
  ResultValues values;  // in column-major order
  ResultValues statistics;
  std::optional<std::string> class_name, estimator, outcome, weights, subset;
  ComputedModel::Names fixed_effects, clusters, data_columns;
  bool is_fit = false;                   // the hooked call fitted the model or computed the test
  std::string fit_key;                   // the same for every result of one model
  std::optional<std::string> directory;  // that holds the model's rows
  REFEREE_RECORD(JsonField("kind", kind), JsonField("name", name), JsonField("file", file),
                 JsonField("line", line), JsonField("traced_statement", traced_statement),
                 JsonField("columns", columns), JsonField("labels", labels),
                 JsonField("statistic_names", statistic_names), JsonField("values", values),
                 JsonField("statistics", statistics), JsonField("class", class_name),
                 JsonField("estimator", estimator), JsonField("outcome", outcome),
                 JsonField("weights", weights), JsonField("subset", subset),
                 JsonField("fixed_effects", fixed_effects), JsonField("clusters", clusters),
                 JsonField("data_columns", data_columns), JsonField("is_fit", is_fit),
                 JsonField("fit_key", fit_key), JsonField("directory", directory))

  [[nodiscard]] bool is_valid() const {
    return !values.empty() && labels.size() <= kMaxResultRowCount &&
           columns.size() <= kMaxResultColumnCount && values.size() == labels.size() * columns.size() &&
           statistics.size() == statistic_names.size();
  }
  [[nodiscard]] bool has_model() const { return kind == ComputedKind::model || kind == ComputedKind::test; }
};

std::string sanitize_label(const std::string& label) {
  return truncate_utf8(collapse_whitespace(label), kMaxResultLabelLength);
}

std::vector<std::string> sanitize_labels(const std::vector<std::string>& labels) {
  std::vector<std::string> sanitized;
  for (const std::string& label : labels) {
    if (sanitized.size() < kMaxResultNameCount) sanitized.push_back(sanitize_label(label));
  }
  return sanitized;
}

// Returns the number of decimal places of `value` if it appears to have been rounded.
std::optional<int> count_rounded_places(double value) {
  for (int place_count = 0; place_count <= kMaxRoundedDigitCount; ++place_count) {
    const double scaled = std::abs(value) * std::pow(10, place_count);
    if (place_count > 0 && scaled >= std::pow(10, kMaxRoundedDigitCount)) break;
    if (scaled < 1e15 && std::abs(scaled - std::round(scaled)) <= 1e-13 * scaled) return place_count;
  }
  return std::nullopt;
}

// A script may round a table before it prints it. Sets `printed` for each value that may have been rounded.
void mark_rounded_values(ComputedTable& table) {
  for (ComputedRow& row : table.rows) {
    std::vector<std::string> printed(row.values.size());
    for (std::size_t column = 0; column < printed.size(); ++column) {
      const double value = row.values[column].value_or(NAN);
      const auto place_count = std::isfinite(value) ? count_rounded_places(value) : std::nullopt;
      if (place_count) printed[column] = fmt::format("{:.{}f}", value, *place_count);
    }
    if (!std::ranges::all_of(printed, &std::string::empty)) row.printed = std::move(printed);
  }
}

ComputedModel make_computed_model(const ResultLine& result) {
  ComputedModel model{.class_name = sanitize_label(result.class_name.value_or("")),
                      .estimator = result.estimator.transform(sanitize_label),
                      .outcome = result.outcome.transform(sanitize_label),
                      .fixed_effects = result.fixed_effects.transform(sanitize_labels),
                      .clusters = result.clusters.transform(sanitize_labels),
                      .weights = result.weights.transform(sanitize_label),
                      .subset = result.subset.transform(sanitize_label),
                      .data_columns = result.data_columns.transform(sanitize_labels)};
  auto& statistics = model.statistics.emplace();
  for (std::size_t index = 0; index < std::min(result.statistics.size(), kMaxResultNameCount); ++index) {
    if (result.statistics[index])
      statistics.emplace(sanitize_label(result.statistic_names[index]), result.statistics[index]);
  }
  return model;
}

ComputedTable make_computed_table(const ResultLine& result) {
  const std::string prefix = fmt::format("{}/", kSandboxWorkDirectory);
  const std::string file = result.file.value_or("");
  ComputedTable table{.kind = result.kind,
                      .name = sanitize_label(result.name.value_or("")),
                      .columns = sanitize_labels(result.columns)};
  if (file.starts_with(prefix)) {
    table.file = truncate_utf8(file.substr(prefix.size()), kMaxResultLabelLength);
    table.line = result.line;
  }
  for (std::size_t row_index = 0; row_index < result.labels.size(); ++row_index) {
    ComputedRow& row = table.rows.emplace_back(sanitize_label(result.labels[row_index]));
    for (std::size_t column = 0; column < result.columns.size(); ++column)
      row.values.push_back(result.values[(column * result.labels.size()) + row_index]);
  }
  if (result.has_model()) {
    table.model = make_computed_model(result);
  } else {
    mark_rounded_values(table);
  }
  return table;
}

std::vector<std::string> list_result_files(const Directory& captures) {
  std::vector<std::string> paths;
  captures.walk([&](const DirectoryEntry& entry) {
    if (entry.path.starts_with("results/") && RelativePath::parse(entry.path) &&
        paths.size() < kMaxResultFileCount)
      paths.push_back(entry.path);
    return entry.path == "results";
  });
  std::ranges::sort(paths);
  return paths;
}

// Gives a later result of a model what only the call that fitted it could record.
void inherit_from_fit(ComputedModel& model, const ResultLine& fit, const ModelIndexes& model_indexes) {
  if (!model.data_columns) model.data_columns = fit.data_columns.transform(sanitize_labels);
  if (!model.outcome) model.outcome = fit.outcome.transform(sanitize_label);
  const std::string directory = fit.directory.value_or("");
  const auto index =
      model_indexes.find(std::strtoull(std::string(get_base_name(directory)).c_str(), nullptr, 10));
  if (index != model_indexes.end()) model.captured_index = index->second;
}

}  // namespace

void visit_lines(const Directory& captures, const std::string& name, std::uint64_t& remaining_bytes,
                 const std::function<void(std::string_view)>& visit) {
  const Fd file = captures.try_open_file(RelativePath(name));
  if (!file) return;
  std::string text(
      std::min<std::uint64_t>(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0), remaining_bytes), '\0');
  text.resize(std::max<ssize_t>(pread(file.get(), text.data(), text.size(), 0), 0));
  remaining_bytes -= text.size();
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    visit(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

std::size_t publish_results(provenance::Stage& stage, RunFiles files, const Directory& captures,
                            const ModelIndexes& model_indexes, const FailureImpact& impact) {
  std::size_t dropped_count = read_counter(captures, "dropped_results") + read_counter(captures, "skipped");
  std::vector<ResultLine> results;
  std::uint64_t remaining_bytes = kMaxResultInputBytes;
  for (const std::string& path : list_result_files(captures)) {
    visit_lines(captures, path, remaining_bytes, [&](std::string_view line) {
      if (results.size() == kMaxResultCount) {
        ++dropped_count;
      } else if (auto result = try_parse_line<ResultLine>(line);
                 result && result->is_valid() && !impact.find_upstream_failure(result->traced_statement)) {
        results.push_back(std::move(*result));
      }
    });
  }
  std::map<std::string_view, const ResultLine*> fits;
  for (const ResultLine& result : results) {
    if (result.is_fit && !result.fit_key.empty()) fits.emplace(result.fit_key, &result);
  }
  Json tables = Json::make_array();
  std::set<std::string> content_digests;
  std::uint64_t output_bytes = 0;
  for (const ResultLine& result : results) {
    ComputedTable table = make_computed_table(result);
    const auto fit = fits.find(result.fit_key);
    if (table.model && (result.is_fit || fit != fits.end())) {
      inherit_from_fit(*table.model, result.is_fit ? result : *fit->second, model_indexes);
    } else if (table.model) {
      // The model may have been loaded from a file, or its estimates overwritten.
      table.kind = ComputedKind::table;
    }
    Json json = to_json(table);
    const std::string content =
        write_json(select_members(json, {"kind", "name", "columns", "rows", "model"}), JsonLayout::line);
    if (!content_digests.insert(compute_sha256(content).str()).second) continue;
    output_bytes += content.size() + table.file.size();
    if (output_bytes > kMaxResultOutputBytes) {
      ++dropped_count;
    } else {
      tables.push_back(std::move(json));
    }
  }
  Json::Object document;
  document.emplace_back("tables", std::move(tables));
  // Indentation would triple the size.
  stage.write_file(files.get_results_path(), write_json(std::move(document), JsonLayout::line) + "\n");
  return dropped_count;
}

}  // namespace referee::audit
