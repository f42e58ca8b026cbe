#include "audit/inspection/figure_status.hpp"

#include <algorithm>

#include "audit/documentation/check_builder.hpp"
#include "audit/schema/run_figures.hpp"
#include "core/base/text.hpp"
#include "languages/scripts/script_index.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxImagesPerFigure = 24;

// Returns "a1" for "Figure A1" and for `fig_A01_trend.pdf`, or "" if `name` has no figure number.
std::string extract_figure_number(std::string_view name) {
  static const auto number =
      Regex::compile_jit(R"(^(?:appendix[-_ ]?)?fig(?:ure)?[-_ .]?([a-z]{0,2})[-_.]?0*(\d+)(?:[-_.](\d+))?)");
  const std::string lowercase_name = to_lower(name);
  const RegexMatch match = number.match(lowercase_name);
  return match ? fmt::format("{}{}{}{}", match[1], match[2], match.has_group(3) ? "." : "", match[3]) : "";
}

class FigureAssessor {
 public:
  FigureAssessor(std::string document_path, const Inventory& source, const Run& run, const CodeIndex& code)
      : document_path_(std::move(document_path)), source_(source), run_(run), code_(code) {
    static const auto chunk_image = Regex::compile_jit(R"(^(.+)-\d+$)");
    for (const FileRecord& file : source.files) {
      if (is_image_file(file.path.str()))
        paths_by_stem_[languages::get_stem(file.path.str())].insert(file.path.str());
    }
    for (const WrittenFile& file : run.written_files) {
      if (!is_computed_image(file)) continue;
      const std::string& path = file.path.str();
      const std::string stem = languages::get_stem(path);
      written_by_path_[path] = &file;
      paths_by_stem_[stem].insert(path);
      written_by_number_[extract_figure_number(stem)].push_back(path);
      if (const RegexMatch match = chunk_image.match(stem))
        written_by_chunk_[std::string(match[1])].push_back(path);
    }
    written_by_number_.erase("");
  }

  [[nodiscard]] Exhibit assess_figure(const PaperFigure& figure) const {
    Exhibit exhibit{.kind = ExhibitKind::figure, .name = figure.name, .caption = figure.caption};
    if (!figure.source) {
      assess_by_number(exhibit);
    } else if (figure.source->chunk_label) {
      assess_chunk(*figure.source->chunk_label, exhibit);
    } else if (figure.source->image_paths.empty()) {
      exhibit.note = fmt::format("{} names no image file for it.", quote_name(document_path_));
    } else {
      assess_images(figure.source->image_paths, exhibit);
    }
    return exhibit;
  }

 private:
  // Returns the deposited or written image that `reference` denotes. The search paths of a document are not
  // evaluated: failing an exact match, the image with the longest common suffix is selected.
  [[nodiscard]] std::optional<std::string> resolve_image(std::string reference) const {
    if (!is_image_file(reference)) reference += ".*";
    const auto entry = paths_by_stem_.find(languages::get_stem(reference));
    if (entry == paths_by_stem_.end()) return std::nullopt;
    const auto remove_extension = [](const std::string& path) { return path.substr(0, path.rfind('.')); };
    const std::string exact_path =
        languages::resolve_package_path(languages::get_parent_directory(document_path_), reference)
            .value_or("");
    const auto has_extension = [&](const std::string& path) {
      return reference.ends_with(".*") || get_lowercase_extension(path) == get_lowercase_extension(reference);
    };
    const std::string best = std::ranges::max(entry->second, {}, [&](const std::string& path) {
      return std::tuple(has_extension(path), remove_extension(path) == remove_extension(exact_path),
                        languages::count_common_suffix(remove_extension(path), remove_extension(reference)),
                        languages::count_common_directories(path, document_path_), path.ends_with(".pdf"));
    });
    return has_extension(best) ? std::optional(best) : std::nullopt;
  }

  // Returns an image that the run wrote with the stem of `reference`, preferably in the same format.
  [[nodiscard]] std::optional<std::string> find_written_by_stem(const std::string& reference) const {
    std::optional<std::string> best;
    const auto entry =
        paths_by_stem_.find(languages::get_stem(is_image_file(reference) ? reference : reference + ".*"));
    if (entry == paths_by_stem_.end()) return best;
    for (const std::string& path : entry->second) {
      if (written_by_path_.contains(path) &&
          (!best || get_lowercase_extension(path) == get_lowercase_extension(reference)))
        best = path;
    }
    return best;
  }

  [[nodiscard]] FigureFile make_figure_file(const std::optional<std::string>& deposited_path,
                                            const std::optional<std::string>& written_path) const {
    const FileRecord* deposited = deposited_path ? source_.find(*deposited_path) : nullptr;
    return {.deposited_path = deposited != nullptr ? deposited_path : std::nullopt,
            .written_path = written_path,
            .is_identical = deposited != nullptr && written_path &&
                            written_by_path_.at(*written_path)->sha256 == deposited->sha256};
  }

  static void add_scripts(std::span<const std::string> scripts, Exhibit& exhibit) {
    for (const std::string& script : scripts) {
      if (!std::ranges::contains(exhibit.scripts, script)) exhibit.scripts.push_back(script);
    }
  }

  void assess_images(std::span<const std::string> references, Exhibit& exhibit) const {
    std::vector<std::string> written_paths;
    std::vector<std::string> substitutes;
    std::vector<std::string> unwritten_paths;
    for (const std::string& reference : references.first(std::min(references.size(), kMaxImagesPerFigure))) {
      const auto path = resolve_image(reference);
      const bool is_written = path && written_by_path_.contains(*path);
      const auto written_path = is_written ? path : find_written_by_stem(path.value_or(reference));
      // An unresolved reference may be a path on the author's machine.
      const std::string name = quote_name(path.value_or(std::string(get_base_name(reference))));
      if (is_written) {
        written_paths.push_back(name);
      } else if (written_path) {
        substitutes.push_back(fmt::format("{} in place of {}", quote_name(*written_path), name));
      } else {
        unwritten_paths.push_back(name + (path ? "" : " (not in the package)"));
      }
      if (path || written_path) exhibit.files.push_back(make_figure_file(path, written_path));
      add_scripts(
          written_path ? code_.attribute_output(*written_path) : code_.find_writers(path.value_or(reference)),
          exhibit);
    }
    std::vector<std::string> sentences;
    if (!written_paths.empty())
      sentences.push_back(
          fmt::format("The run wrote {}, which the paper uses.", format_examples(written_paths)));
    if (!substitutes.empty())
      sentences.push_back(fmt::format("The run wrote {}.", format_examples(substitutes)));
    if (!unwritten_paths.empty())
      sentences.push_back(fmt::format("The run did not write {}.", format_examples(unwritten_paths)));
    exhibit.note = join(sentences, " ");
    if (written_paths.empty() && substitutes.empty()) {
      explain_unwritten_figure(exhibit);
    } else {
      exhibit.status =
          unwritten_paths.empty() && substitutes.empty() ? ExhibitStatus::full : ExhibitStatus::partial;
    }
  }

  // Sets the status of a figure for which the run wrote no file, and appends the cause to its note.
  void explain_unwritten_figure(Exhibit& exhibit) const {
    const auto is_planned = [&](const std::string& script) { return code_.is_planned(script); };
    if (!run_.was_started()) {
      exhibit.note += " The code was not run.";
    } else if (!exhibit.scripts.empty() && std::ranges::none_of(exhibit.scripts, is_planned)) {
      exhibit.note += " Its script was not part of the run.";
    } else if (!run_.is_complete()) {
      exhibit.note += " The run was incomplete.";
    } else {
      exhibit.status = ExhibitStatus::none;
      if (exhibit.scripts.empty()) exhibit.note += " No script was found that makes it; it may show no data.";
    }
  }

  void assess_chunk(const std::string& label, Exhibit& exhibit) const {
    exhibit.scripts = {document_path_};
    std::vector<std::string> paths;
    if (const auto entry = written_by_chunk_.find(to_lower(label)); entry != written_by_chunk_.end())
      paths = entry->second;
    // Another document may have a chunk with the same label.
    const std::string directory = languages::get_parent_directory(document_path_);
    std::erase_if(paths, [&](const std::string& path) {
      return !directory.empty() && !path.starts_with(directory + "/");
    });
    if (paths.empty() || !code_.is_planned(document_path_)) {
      exhibit.note =
          fmt::format("The run wrote no image for the chunk {}, which draws it.", quote_name(label));
      explain_unwritten_figure(exhibit);
      // A chunk may show its figure without a graphics device.
      exhibit.status = ExhibitStatus::unknown;
      return;
    }
    paths.resize(std::min(paths.size(), kMaxImagesPerFigure));
    for (const std::string& path : paths) exhibit.files.push_back(make_figure_file(path, path));
    exhibit.status = ExhibitStatus::full;
    exhibit.note = fmt::format("The run drew it, in the chunk {} of the paper's source.", quote_name(label));
  }

  // A file's name is no proof that the paper uses it, so the status stays unknown.
  void assess_by_number(Exhibit& exhibit) const {
    exhibit.note = document_path_.empty() ? "No source of the paper was found that says which file it uses."
                                          : fmt::format("Its caption is not in {}, so its file is not known.",
                                                        quote_name(document_path_));
    const auto entry = written_by_number_.find(extract_figure_number(exhibit.name));
    if (entry == written_by_number_.end()) return;
    std::vector<std::string> names;
    for (const std::string& path :
         std::span(entry->second).first(std::min(entry->second.size(), kMaxImagesPerFigure))) {
      names.push_back(quote_name(path));
      exhibit.files.push_back(make_figure_file(path, path));
      add_scripts(code_.attribute_output(path), exhibit);
    }
    exhibit.note += fmt::format(" The run wrote {}, named after it.", format_examples(names));
  }

  std::string document_path_;
  const Inventory& source_;
  const Run& run_;
  const CodeIndex& code_;
  std::map<std::string, const WrittenFile*> written_by_path_;
  std::map<std::string, std::set<std::string>> paths_by_stem_;  // of deposited and written images
  std::map<std::string, std::vector<std::string>> written_by_chunk_;
  std::map<std::string, std::vector<std::string>> written_by_number_;
};

}  // namespace

std::vector<Exhibit> assess_figures(const PaperFigures& figures, const Inventory& source, const Run& run,
                                    const CodeIndex& code) {
  const FigureAssessor assessor(figures.document_path, source, run, code);
  std::vector<Exhibit> exhibits;
  exhibits.reserve(figures.figures.size());
  for (const PaperFigure& figure : figures.figures) exhibits.push_back(assessor.assess_figure(figure));
  return exhibits;
}

}  // namespace referee::audit
