#include "working_copy.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "audit/schema/editorial.hpp"
#include "audit/schema/run_figures.hpp"
#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "environment.hpp"

namespace referee::audit {
namespace {

// Every source file gets this modification time, so a file with any other was written by the run, even if its
// content is unchanged.
constexpr std::time_t kSourceModificationTime = 946'684'800;

constexpr std::uint64_t kMaxFileCount = 10'000;
constexpr std::size_t kMaxDocumentCount = 100;
constexpr std::uint64_t kMaxFileBytes = std::uint64_t{16} << 20;
constexpr std::uint64_t kMaxTotalBytes = std::uint64_t{256} << 20;
constexpr std::array<std::string_view, 4> kGraphicsExtensions{".pdf", ".ps", ".eps", ".svg"};

// Stores the images among `written_files`, which are in `directory`, so that a report can show them.
void publish_figures(provenance::Stage& stage, const Directory& directory,
                     std::span<const WrittenFile> written_files) {
  TemporaryDirectory contents = stage.make_temporary_directory();
  const Directory figure_directory(contents.get_path());
  std::uint64_t stored_bytes = 0;
  for (const WrittenFile& file : written_files) {
    if (!is_computed_image(file) || file.bytes > kMaxFileBytes || stored_bytes + file.bytes > kMaxTotalBytes)
      continue;
    write_all(figure_directory.create_file(file.path, false).get(),
              read_all(directory.open_file(file.path), file.path.str(), kMaxFileBytes), file.path.str());
    stored_bytes += file.bytes;
  }
  if (stored_bytes > 0)
    stage.write_tree(kRunFiguresDirectory, make_inventory(figure_directory), std::move(contents));
}

// Whether the file is binary and may have a table of results. A larger spreadsheet is data.
bool is_result_document(const WrittenFile& file) {
  const std::string extension = get_lowercase_extension(file.path.str());
  return (extension == ".xlsx" && file.bytes <= std::uint64_t{512} << 10) ||
         ((extension == ".docx" || extension == ".pdf") && file.bytes <= std::uint64_t{4} << 20);
}

}  // namespace

Inventory WorkingCopy::list_written_files() const {
  Inventory written;
  const auto add_if_written = [&](const DirectoryEntry& entry) {
    const auto name = RelativePath::parse(entry.path);
    if (name && entry.kind == EntryKind::file && entry.modified_seconds != kSourceModificationTime &&
        written.files.size() < kMaxFileCount) {
      written.files.push_back({.path = *name});
    }
    return true;
  };
  Directory(get_path()).walk(add_if_written, PermissionPolicy::grant_access);
  return written;
}

TemporaryDirectory WorkingCopy::make_backdated_copy(const provenance::Stage& stage, const Tree& source,
                                                    const FileMap& changed) {
  TemporaryDirectory copy = stage.make_temporary_directory();
  const Directory directory(copy.get_path());
  source.copy_to(directory);
  for (const auto& [path, bytes] : changed) {
    const FileRecord* original = source.get_inventory().find(path);
    remove_tree(copy.get_path() / path);
    write_all(directory.create_file(RelativePath(path), original != nullptr && original->executable).get(),
              bytes, path);
  }
  const std::array<timespec, 2> times{
      {{.tv_sec = kSourceModificationTime}, {.tv_sec = kSourceModificationTime}}};
  for (const auto& file : source.get_inventory().files) {
    if (utimensat(directory.get_descriptor().get(), file.path.str().c_str(), times.data(), 0) != 0)
      throw make_os_error("set the modification time of", file.path.str());
  }
  return copy;
}

WorkingCopy::WorkingCopy(const provenance::Stage& stage, const Tree& source, FileMap changed,
                         const Path& trace_directory)
    : source_(source),
      changed_(std::move(changed)),
      directory_(make_backdated_copy(stage, source, changed_)),
      watch_(get_path(), source.get_inventory(), trace_directory) {}

void WorkingCopy::record_reads(Run& run) {
  watch_.process_events();
  run.is_read_list_complete = !watch_.has_lost_events();
  for (const auto& file : source_.get_inventory().files) {
    if (watch_.may_have_read_original(file.path.str()) && run.read_files.size() < kMaxFileCount)
      run.read_files.push_back({file.path.str(), file.sha256});
  }
  for (const auto& file : run.written_files) {
    if (!watch_.was_read_after_write(file.path.str())) continue;
    run.read_files.push_back({file.path.str(), file.sha256});
    if (source_.get_inventory().find(file.path.str()) == nullptr ||
        !watch_.may_have_read_original(file.path.str()))
      run.read_back_files.push_back(file.path.str());
  }
}

SourceLineSet WorkingCopy::collect_read_lines() const {
  constexpr std::uint64_t kMaxComparedBytes = std::uint64_t{16} << 20;
  std::vector<const FileRecord*> files;
  for (const auto& file : source_.get_inventory().files) {
    if (watch_.may_have_read_original(file.path.str())) files.push_back(&file);
  }
  // Smallest first, since scripts and tables are small and data are not.
  std::ranges::stable_sort(files, {}, &FileRecord::bytes);
  SourceLineSet lines;
  std::uint64_t bytes = 0;
  for (const FileRecord* file : files) {
    bytes += file->bytes;
    if (bytes <= kMaxComparedBytes)
      lines.add_text(changed_.contains(file->path.str()) ? changed_.at(file->path.str())
                                                         : source_.read_file(*file));
  }
  return lines;
}

std::vector<WrittenFile> WorkingCopy::publish_outputs(provenance::Stage& stage, RunFiles files,
                                                      const system::SandboxResult& result,
                                                      const FailureImpact& impact,
                                                      const system::SandboxJob& job) {
  watch_.stop();
  const SourceLineSet lines = collect_read_lines();
  ExcludedOutputRanges excluded{{{files.get_stdout_path(), lines.find_byte_ranges(result.stdout_text)},
                                 {files.get_stderr_path(), lines.find_byte_ranges(result.stderr_text)}}};
  excluded.byte_ranges[files.get_stdout_path()].append_range(impact.tainted_output[0]);
  excluded.byte_ranges[files.get_stderr_path()].append_range(impact.tainted_output[1]);
  const Inventory& source_inventory = source_.get_inventory();
  std::set<std::string_view> read_digests;
  for (const auto& file : source_inventory.files) {
    if (watch_.may_have_read_original(file.path.str())) read_digests.insert(file.sha256.str());
  }
  const Directory directory(get_path());
  TemporaryDirectory contents = stage.make_temporary_directory();
  const Directory output_directory(contents.get_path());
  std::uint64_t stored_bytes = 0;
  FileMap documents;

  const auto store_or_exclude = [&](WrittenFile& file) -> std::optional<std::string> {
    const FileRecord* original = source_inventory.find(file.path.str());
    const bool is_unchanged = original != nullptr && original->sha256 == file.sha256;
    if (is_unchanged && !watch_.was_written(file.path.str()))
      return "it came with the package, and only its time changed";
    if (!is_unchanged && read_digests.contains(file.sha256.str()))
      return "it is a copy of a file that came with the package";
    if (impact.tainted_files.contains(file.path.str())) return "it depends on a failed statement";
    if (file.bytes > kMaxFileBytes || stored_bytes + file.bytes > kMaxTotalBytes)
      return std::string(kOversizedFileReason);
    std::string raw_bytes = read_all(directory.open_file(file.path), file.path.str(), kMaxFileBytes);
    if (is_result_document(file) && documents.size() < kMaxDocumentCount) {
      documents[file.path.str()] = raw_bytes;
      stored_bytes += file.bytes;
    }
    const std::string bytes = redact_directories(job, std::move(raw_bytes), true);

    if (bytes.contains('\0') ||
        std::ranges::contains(kGraphicsExtensions, get_lowercase_extension(file.path.str())))
      return std::string(kBinaryFileReason);
    auto& byte_ranges = excluded.byte_ranges[fmt::format("{}/{}", files.get_outputs_directory(), file.path)] =
        lines.find_byte_ranges(bytes);
    if (original != nullptr && original->bytes < file.bytes &&
        compute_sha256(std::string_view(bytes).substr(0, original->bytes)) == original->sha256) {
      byte_ranges.insert(byte_ranges.end(), {0, original->bytes});  // the run appended to it
    }
    write_all(output_directory.create_file(file.path, false).get(), bytes, file.path.str());
    stored_bytes += file.bytes;
    return std::nullopt;
  };
  Inventory written = list_written_files();
  hash_files(directory, written);
  std::vector<WrittenFile> records;
  for (const auto& file : written.files) {
    WrittenFile& record =
        records.emplace_back(WrittenFile{.path = file.path, .bytes = file.bytes, .sha256 = file.sha256});
    record.exclusion_reason = store_or_exclude(record);
  }
  stage.write_tree(files.get_outputs_directory(), make_inventory(output_directory), std::move(contents));
  if (!documents.empty()) stage.write_tree(files.get_documents_directory(), documents);
  stage.save(excluded, files.get_echoes_path());
  if (files.name == kFirstRun.name) publish_figures(stage, directory, records);
  return records;
}

}  // namespace referee::audit
