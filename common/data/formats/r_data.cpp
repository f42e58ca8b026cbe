// Reads the binary frame format that policies/r/export.R and the capture hooks write. The writing process has
// loaded untrusted data or code, so every value is validated.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/formats/formats.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::data {
namespace {

class FrameReader {
 public:
  FrameReader(const Directory& directory, const std::string& part, std::string file_name)
      : file_name_(std::move(file_name)) {
    const Fd opened = directory.try_open_file(RelativePath(part));
    if (!opened) throw make_error(fmt::format("the part `{}` is missing", part));
    bytes_ = read_all(opened, file_name_, system::SandboxLimits().disk_bytes);
    remaining_ = bytes_;
  }

  explicit FrameReader(const DataFile& file) : file_name_(file.name) {
    const auto bytes = file.read_all_bytes();
    remaining_ = bytes_.assign(bytes.begin(), bytes.end());
  }

  [[nodiscard]] bool is_at_end() const { return remaining_.empty(); }

  void read_row_names(Table& table) {
    table.locate_row = [names = read_strings()](std::size_t row) {
      return RowLocation{.label = row < names.size() ? std::optional(truncate_utf8(names[row], 60))
                                                     : std::nullopt};
    };
  }

  Numbers read_numbers(std::size_t count) {
    if (count > remaining_.size() / sizeof(double))
      throw make_error(
          fmt::format("{} numbers do not fit in the remaining {} bytes", count, remaining_.size()));
    Numbers values(count);
    if (count > 0) std::memcpy(values.data(), remaining_.data(), count * sizeof(double));
    remaining_.remove_prefix(count * sizeof(double));
    return values;
  }

  std::size_t read_count() {
    const double count = read_numbers(1)[0];
    if (std::isnan(count) || count < 0 || count > static_cast<double>(remaining_.size()))
      throw make_error(
          fmt::format("the element count {} is invalid with {} bytes remaining", count, remaining_.size()));
    return static_cast<std::size_t>(count);
  }

  std::vector<std::string> read_strings() {
    std::vector<std::string> strings(read_count());
    for (auto& text : strings) {
      const std::size_t end = remaining_.find('\0');
      if (end == std::string_view::npos)
        throw make_error(
            fmt::format("the string at byte {} has no terminator", bytes_.size() - remaining_.size()));
      text = to_utf8(remaining_.substr(0, end));
      remaining_.remove_prefix(end + 1);
    }
    return strings;
  }

  Column read_column(const std::string& name, std::size_t row_count) {
    const auto type_and_levels = read_strings();
    if (type_and_levels.empty()) throw make_error(fmt::format("the column `{}` has no type", name));
    const std::string& type = type_and_levels.front();
    Column column = make_column(Column::Kind::number, read_numbers(row_count),
                                {type_and_levels.begin() + 1, type_and_levels.end()});
    if (type == "double" || type == "integer") return column;
    column.kind = type == "logical" ? Column::Kind::logical : Column::Kind::factor;
    if (type == "factor") column.order = Column::Order::declared;
    if (type == "ordered") column.order = Column::Order::ordinal;
    if (type == "contrasts") column.order = Column::Order::custom_contrasts;
    if (!std::ranges::contains(std::array{"logical", "factor", "ordered", "contrasts", "character"}, type))
      column.deferred_error =
          make_input_error("data.unsupported_format",
                           fmt::format("the column `{}` of {} has the unsupported R type `{}`", name,
                                       file_name_, truncate_utf8(type, 40)),
                           "store it as numbers or text");
    const auto level_count = static_cast<double>(type == "logical" ? 2 : column.levels.size());
    if (std::ranges::any_of(*column.values, [&](double code) { return code < 0 || code >= level_count; }))
      throw make_error(fmt::format("the column `{}` has a code outside its {} levels", name, level_count));
    return column;
  }

 private:
  [[nodiscard]] Error make_error(std::string_view violation) const {
    return make_input_error("data.malformed",
                            fmt::format("the table exported from {} is malformed: {}", file_name_, violation),
                            "export it as CSV");
  }

  std::string file_name_;
  std::string bytes_;
  std::string_view remaining_;
};

// Writes the names of the data frames of `file` to `directory`, and each frame to a file named by its index.
void export_r_frames(const DataFile& file, const Directory& directory) {
  const std::string input = file.get_extension() == ".rds" ? "input.rds" : "input.RData";
  {
    const auto bytes = file.read_all_bytes();
    write_all(directory.create_file(RelativePath(input), false).get(), {bytes.data(), bytes.size()}, input);
  }
  const system::SandboxJob job{
      .command = {"Rscript", "--vanilla", "--default-packages=NULL", "/export.R", "/out/" + input},
      .mounts = {{directory.get_path(), "/out", true}},
      .files = {{"/export.R", read_file(get_product_root() / "policies/r/export.R", kMaxDocumentBytes)}},
      .limits = {.timeout_seconds = 600}};
  const system::SandboxResult result = system::run_sandboxed(job);
  if (result.termination_reason == system::TerminationReason::not_started)
    throw make_input_error("data.needs_r",
                           fmt::format("reading {} needs Rscript, which is not installed", file.name),
                           "install it (sudo apt-get install r-base-core), or export the data as CSV");
  if (!result.has_succeeded())
    throw make_input_error(
        "data.malformed",
        fmt::format("R cannot read {}: it {} ({})", file.name, result.describe_termination(job.limits),
                    truncate_utf8(collapse_whitespace(system::get_last_lines(result.stderr_text, 4)), 300)),
        "save it again, or export it as CSV");
}

}  // namespace

Table read_captured_frame(const DataFile& file, const ColumnSelection& /*selection*/) {
  FrameReader reader(file);
  Table table{.name = "the captured rows", .row_count = reader.read_count()};
  reader.read_row_names(table);
  std::vector<std::string> names;
  while (!reader.is_at_end()) {
    names.push_back(join(reader.read_strings(), " "));
    table.columns[names.size() - 1] = reader.read_column(names.back(), table.row_count);
  }
  table.header = Header(names);
  return table;
}

std::vector<std::string> list_r_column_names(const DataFile& file) {
  const TemporaryDirectory temporary_directory(std::filesystem::temp_directory_path());
  const Directory directory(temporary_directory.get_path());
  export_r_frames(file, directory);
  std::vector<std::string> names;
  const std::size_t frame_count = FrameReader(directory, "names", file.name).read_strings().size();
  for (std::size_t index = 0; index < frame_count; ++index)
    names.append_range(FrameReader(directory, std::to_string(index), file.name).read_strings());
  return names;
}

Table read_with_r(const DataFile& file, const ColumnSelection& selection) {
  const TemporaryDirectory temporary_directory(std::filesystem::temp_directory_path());
  const Directory directory(temporary_directory.get_path());
  export_r_frames(file, directory);
  const std::size_t table_index = selection.select_table(
      file.name, FrameReader(directory, "names", file.name).read_strings(), [&](std::size_t index) {
        return Header(FrameReader(directory, std::to_string(index), file.name).read_strings());
      });
  FrameReader reader(directory, std::to_string(table_index), file.name);
  Table table{.name = file.name, .header = Header(reader.read_strings()), .row_count = reader.read_count()};
  reader.read_row_names(table);
  const auto column_indexes = selection.find_indexes(table.header);
  for (const auto [column_index, name] : std::views::zip(std::views::iota(0UZ), table.header.get_names())) {
    Column column = reader.read_column(name, table.row_count);
    if (std::ranges::binary_search(column_indexes, column_index))
      table.columns[column_index] = std::move(column);
  }
  return table;
}

}  // namespace referee::data
