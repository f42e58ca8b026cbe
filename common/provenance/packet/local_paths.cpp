#include "provenance/packet/local_paths.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/fs/directory.hpp"

namespace referee::provenance {
namespace {

using PathMap = std::map<std::string, std::string>;

// pipelines/lib.sh and admit-case also contain this name.
const std::string kPathMapDirectory = ".referee-paths";

constexpr auto kPathArguments = std::to_array<std::string_view>(
    {"SOURCE", "PAPER", "--paper", "--claims", "--bundle", "--env", "--sign-key", "--work-dir", "--registry",
     "--libraries", "--recorded", "--render-result"});

Path get_path_map_file(const Path& packet) {
  const Path directory = canonical(packet);
  return directory.parent_path() / kPathMapDirectory / (directory.filename().native() + ".json");
}

PathMap read_path_map(const Path& file) {
  std::error_code inaccessible;
  if (!exists(file, inaccessible)) return {};
  return parse_record<PathMap>(read_file(file, kMaxDocumentBytes), file.native());
}

std::string format_reference(std::string_view role, std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  return fmt::format("<{}>/{}", role, get_base_name(path));
}

// A URL, or a name without a directory, discloses nothing and is returned unchanged.
std::string redact_path(std::string_view role, const std::string& value) {
  const bool is_url = value.starts_with("https://") || value.starts_with("http://");
  return is_url || !value.contains('/') ? value : format_reference(role, value);
}

std::string redact_engine_command(const std::string& command) {
  auto words = split_command(command);
  for (auto& word : words) {
    if (word.starts_with('/') || word.starts_with("../")) word = format_reference("command", word);
  }
  return quote_command(words);
}

}  // namespace

std::string store_local_path(const Path& packet, std::string_view role, const std::string& value) {
  if (!value.starts_with('/')) return value;
  const Path file = get_path_map_file(packet);
  PathMap paths = read_path_map(file);
  // Two paths never share a reference, since a stored answer is reused only for an equal engine command.
  std::string reference = format_reference(role, value);
  for (int suffix = 2; paths.contains(reference) && paths.at(reference) != value; ++suffix)
    reference = format_reference(fmt::format("{}-{}", role, suffix), value);
  if (paths.emplace(reference, value).second) {
    create_private_directory(file.parent_path().parent_path(), kPathMapDirectory);
    publish_file(file, write_json(to_json(paths)));
  }
  return reference;
}

std::string resolve_local_path(const Path& packet, const std::string& value) {
  if (!value.starts_with('<')) return value;
  const PathMap paths = read_path_map(get_path_map_file(packet));
  return paths.contains(value) ? paths.at(value) : value;
}

std::vector<std::string> redact_command(const Args& args) {
  auto words = args.get_command();
  const auto replace_value = [&](std::string_view name, const std::string& value,
                                 const std::string& redacted) {
    const bool is_option = name.starts_with('-');
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (words[i] == to_utf8(value) && (!is_option || words[i - 1] == name)) words[i] = to_utf8(redacted);
      if (words[i] == to_utf8(fmt::format("{}={}", name, value)))
        words[i] = to_utf8(fmt::format("{}={}", name, redacted));
    }
  };
  for (const auto& value : args.get_values("--packet")) replace_value("--packet", value, ".");
  for (const auto& value : args.get_values("--command"))
    replace_value("--command", value, redact_engine_command(value));
  for (const auto name : kPathArguments) {
    const std::string role = to_lower(name.substr(name.find_first_not_of('-')));
    for (const auto& value : args.get_values(name)) replace_value(name, value, redact_path(role, value));
  }
  return words;
}

}  // namespace referee::provenance
