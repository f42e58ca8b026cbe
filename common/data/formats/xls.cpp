// Excel's binary format. xlrd converts each sheet to CSV in the sandbox. FreeXL, the C library that Debian
// has, reads a formula's cell as blank, which would drop rows silently.
#include "core/archives/archive_name.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/formats/csv_layout.hpp"
#include "data/formats/formats.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::data {

namespace {

// Writes the names of the sheets of `file` to sheets.json in `directory`, and each sheet to a file named by
// its index.
void export_xls_sheets(const DataFile& file, const Directory& directory) {
  constexpr int kMissingLibraryStatus = 69;  // as in export_xls.py
  {
    const auto bytes = file.read_all_bytes();
    write_all(directory.create_file(RelativePath("input.xls"), false).get(), {bytes.data(), bytes.size()},
              file.name);
  }
  const system::SandboxJob job{
      .command = {"/usr/bin/python3", "-I", "/export_xls.py", "/out/input.xls", "/out"},
      .mounts = {{directory.get_path(), "/out", true}},
      .files = {{"/export_xls.py",
                 read_file(get_product_root() / "policies/python/export_xls.py", kMaxDocumentBytes)}},
      .limits = {.timeout_seconds = 600, .disk_bytes = kMaxInMemoryTableBytes}};
  const system::SandboxResult result = system::run_sandboxed(job);
  if (result.termination_reason == system::TerminationReason::not_started ||
      result.exit_code == kMissingLibraryStatus)
    throw make_input_error("data.needs_xlrd",
                           fmt::format("reading {} needs xlrd, which is not installed", file.name),
                           "install it (sudo apt-get install python3-xlrd), or export the data as CSV");
  if (!result.has_succeeded())
    throw make_input_error(
        "data.malformed",
        fmt::format("xlrd cannot read {}: it {} ({})", file.name, result.describe_termination(job.limits),
                    truncate_utf8(collapse_whitespace(system::get_last_lines(result.stderr_text, 1)), 300)),
        "save it again, without a password, or export it as CSV");
}

std::string read_exported_file(const DataFile& file, const Directory& directory, const std::string& name) {
  return read_all(directory.open_file(RelativePath(name)), file.name, kMaxInMemoryTableBytes);
}

std::vector<std::string> read_sheet_names(const DataFile& file, const Directory& directory) {
  return parse_record<std::vector<std::string>>(read_exported_file(file, directory, "sheets.json"),
                                                file.name);
}

constexpr std::size_t kZipSignatureBytes = 8;

}  // namespace

std::vector<std::string> list_xls_column_names(const DataFile& file) {
  if (has_zip_signature(file.read_prefix(kZipSignatureBytes))) return list_xlsx_column_names(file);
  const TemporaryDirectory temporary_directory(std::filesystem::temp_directory_path());
  const Directory directory(temporary_directory.get_path());
  export_xls_sheets(file, directory);
  std::vector<std::string> names;
  const std::size_t sheet_count = read_sheet_names(file, directory).size();
  for (std::size_t index = 0; index < sheet_count; ++index)
    names.append_range(find_header_names(
        read_exported_file(file, directory, std::to_string(index)).substr(0, std::size_t{1} << 20)));
  return names;
}

Table read_xls(const DataFile& file, const ColumnSelection& selection) {
  if (has_zip_signature(file.read_prefix(kZipSignatureBytes))) return read_xlsx(file, selection);
  const TemporaryDirectory temporary_directory(std::filesystem::temp_directory_path());
  const Directory directory(temporary_directory.get_path());
  export_xls_sheets(file, directory);
  const auto read_output = [&](const std::string& name) { return read_exported_file(file, directory, name); };
  const auto sheet_names = read_sheet_names(file, directory);
  const std::size_t sheet_index = selection.select_table(file.name, sheet_names, [&](std::size_t index) {
    return detect_csv_layout(read_output(std::to_string(index)).substr(0, std::size_t{1} << 20), selection)
        .header;
  });
  return read_exported_sheet(DataFile::make_in_memory(file.name, read_output(std::to_string(sheet_index))),
                             selection);
}

}  // namespace referee::data
