// The hooks write N/model.json and N/rows.frame for the Nth model, and N/K.json for its Kth set of errors,
// with N/K.frame if that adds columns. They append a byte to `dropped` for each model past a limit, or
// to `skipped` if they store neither its rows nor its results.
#include "captured.hpp"

#include <sys/stat.h>

#include "audit/schema/capture.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxModelCount = 500;
constexpr std::size_t kMaxErrorSetCount = 30;
constexpr std::uint64_t kMaxRecordBytes = std::uint64_t{1} << 20;
constexpr std::uint64_t kMaxRowBytes = std::uint64_t{4} << 30;

class CaptureReader {
 public:
  CaptureReader(const Path& capture_directory, const Path& output_directory)
      : capture_directory_(capture_directory), output_directory_(output_directory) {
    capture_directory_.walk([](const DirectoryEntry& /*entry*/) { return true; },
                            PermissionPolicy::grant_access);
  }

  std::optional<CapturedModel> read_model(std::size_t number, const FailureImpact& impact) {
    auto model = load_record<CapturedModel>(fmt::format("{}/model.json", number));
    if (!model) return std::nullopt;
    model->call = truncate_utf8(collapse_whitespace(model->call), 300);
    model->rows = copy_frame(fmt::format("{}/rows.frame", number));
    model->depends_on_failure = impact.find_upstream_failure(model->traced_statement);
    model->is_used_by_failure =
        impact.statements_used_by_failures.contains(model->traced_statement.value_or(0));
    model->errors.clear();
    for (std::size_t set_number = 1; set_number <= kMaxErrorSetCount; ++set_number) {
      auto errors = load_record<CapturedErrors>(fmt::format("{}/{}.json", number, set_number));
      if (!errors) break;
      if (!model->depends_on_failure && impact.find_upstream_failure(errors->traced_statement)) continue;
      errors->source = truncate_utf8(collapse_whitespace(errors->source), 200);
      errors->rows = copy_frame(fmt::format("{}/{}.frame", number, set_number));
      model->errors.push_back(std::move(*errors));
    }
    return model->errors.empty() || model->terms.size() != model->estimate.size() ? std::nullopt : model;
  }

 private:
  template <class Record>
  std::optional<Record> load_record(const std::string& name) {
    try {
      const Fd file = capture_directory_.try_open_file(RelativePath(name));
      if (!file || record_bytes_ > kMaxDocumentBytes) return std::nullopt;
      const std::string bytes = read_all(file, name, kMaxRecordBytes);
      record_bytes_ += bytes.size();
      return parse_record<Record>(bytes, name);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  std::optional<RelativePath> copy_frame(const std::string& name) {
    const Fd file = capture_directory_.try_open_file(RelativePath(name));
    struct stat status{};
    if (!file || fstat(file.get(), &status) != 0 || row_bytes_ + status.st_size > kMaxRowBytes)
      return std::nullopt;
    row_bytes_ += status.st_size;
    const Fd copy = output_directory_.create_file(RelativePath(name), false);
    read_chunks(file, name, [&](std::string_view bytes) { write_all(copy.get(), bytes, name); });
    return RelativePath(std::string(kCapturedPrefix) + name);
  }

  Directory capture_directory_;
  Directory output_directory_;
  std::uint64_t record_bytes_ = 0;
  std::uint64_t row_bytes_ = 0;
};

}  // namespace

std::size_t read_counter(const Directory& captures, const std::string& name) {
  struct stat status{};
  const Fd file = captures.try_open_file(RelativePath(name));
  return file && fstat(file.get(), &status) == 0 ? status.st_size : 0;
}

std::size_t count_fitted_models(const Directory& captures) {
  std::size_t count = 0;
  while (count < kMaxModelCount && captures.contains(std::to_string(count + 1))) ++count;
  return count + read_counter(captures, "dropped") + read_counter(captures, "skipped");
}

ModelIndexes publish_captures(provenance::Stage& stage, RunFiles files, const Path& capture_directory,
                              const FailureImpact& impact) {
  TemporaryDirectory output_directory = stage.make_temporary_directory();
  CaptureReader reader(capture_directory, output_directory.get_path());
  Captures captures;
  ModelIndexes indexes;
  for (std::size_t number = 1;
       number <= kMaxModelCount && Directory(capture_directory).contains(std::to_string(number)); ++number) {
    auto model = reader.read_model(number, impact);
    if (!model) continue;
    indexes[number] = captures.models.size();
    captures.models.push_back(std::move(*model));
  }
  const Inventory inventory = make_inventory(Directory(output_directory.get_path()));
  stage.write_tree(files.get_captured_directory(), inventory, std::move(output_directory));
  stage.save(captures, files.get_models_path());
  return indexes;
}

}  // namespace referee::audit
