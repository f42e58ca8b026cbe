#include "upload.hpp"

#include <algorithm>
#include <fstream>

#include "core/archives/archive_name.hpp"
#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "settings.hpp"

namespace referee {
namespace {

// Returns `stem` without its directories, control characters and leading dots, and truncated so that a file
// name can contain it. Returns `fallback` if nothing remains.
std::string sanitize_stem(std::string_view stem, std::string_view fallback) {
  constexpr std::size_t kMaxStemBytes = 200;
  static const Regex printable_pattern(R"([^\p{Cc}\p{Cf}\p{Zl}\p{Zp}])");
  const std::string base_name = to_utf8(stem.substr(stem.find_last_of("/\\") + 1));
  std::string result;
  for (const RegexMatch& character :
       printable_pattern.find_all(std::string_view(base_name).substr(0, 1000))) {
    if (result.size() + character[0].size() > kMaxStemBytes) break;
    if (!result.empty() || (character[0] != "." && character[0] != " ")) result += character[0];
  }
  return result.empty() ? std::string(fallback) : result;
}

}  // namespace

std::string to_path_argument(const std::string& file_name) {
  return file_name.starts_with('-') ? "./" + file_name : file_name;
}

std::string read_package_body(RequestContext& call, std::uint64_t max_bytes) {
  constexpr auto kOtherArchiveTypes = std::to_array<std::string_view>(
      {"application/octet-stream", "application/gzip", "application/x-gzip", "application/x-tar",
       "application/x-bzip2", "application/x-xz", "application/zstd", "application/x-7z-compressed",
       "application/vnd.rar"});
  const std::string header(call.get_header("content-type"));
  const std::string media_type = to_lower(trim(split(header, ';')[0]));
  if (std::ranges::contains(kOtherArchiveTypes, media_type)) return call.read_body(media_type, max_bytes);
  std::string bytes = call.read_body("application/zip", max_bytes);
  if (!bytes.starts_with("PK"))
    throw HttpError(415, "zip.invalid", "the package is not a zip file",
                    "zip its directory, or send another kind of archive as application/octet-stream");
  return bytes;
}

std::string make_package_name(const std::string& client_name, const Path& stored_path) {
  std::array<char, 4> signature{};
  std::ifstream(stored_path).read(signature.data(), signature.size());
  const std::string_view client_suffix = find_archive_suffix(client_name).value_or("");
  // Admission identifies every format but zip by its content, so any other suffix serves.
  std::string_view suffix = client_suffix.empty() || client_suffix == ".zip" ? ".tar" : client_suffix;
  if (has_zip_signature({signature.data(), signature.size()})) suffix = ".zip";
  const std::size_t suffix_size =
      (client_suffix.empty() ? get_lowercase_extension(client_name) : std::string(client_suffix)).size();
  return sanitize_stem(std::string_view(client_name).substr(0, client_name.size() - suffix_size), "package")
      .append(suffix);
}

std::string save_paper(const Json& paper, const Path& directory) {
  static const std::map<std::string, std::vector<std::string>> types{
      {".pdf", {"application/pdf"}},
      {".md", {"text/markdown", "text/x-markdown", "text/plain"}},
      {".markdown", {"text/markdown", "text/x-markdown", "text/plain"}},
      {".txt", {"text/plain"}},
      {".html", {"text/html"}},
      {".htm", {"text/html"}},
      {".xml", {"application/xml", "text/xml"}},
      {".nxml", {"application/xml", "text/xml"}},
      {".rtf", {"application/rtf", "text/rtf"}},
      {".tex", {"text/x-tex", "application/x-tex", "text/plain"}},
      {".docx", {"application/vnd.openxmlformats-officedocument.wordprocessingml.document"}}};
  const std::string& client_name = paper["name"].get_string();
  if (client_name.empty() || paper["base64"].get_if<std::string>() == nullptr)
    throw HttpError(400, "paper.missing", "the request has no `paper.name` or no `paper.base64`",
                    "send `paper` with its name, mimeType and base64");
  const std::string extension = get_lowercase_extension(client_name);
  const std::string name =
      sanitize_stem(std::string_view(client_name).substr(0, client_name.size() - extension.size()), "paper") +
      extension;
  if (paper["base64"].get_string().empty())
    throw HttpError(400, "paper.missing",
                    fmt::format("`{}` is empty: it has 0 bytes", truncate_utf8(name, 250)),
                    "download or export it again");
  const auto allowed = types.find(extension);
  if (allowed == types.end() ||
      !std::ranges::contains(allowed->second, to_lower(paper["mimeType"].get_string())))
    throw HttpError(415, "paper.type",
                    "the paper must be PDF, Word (.docx), RTF, LaTeX, JATS, HTML, Markdown or text, under a "
                    "name and a type that agree",
                    "save it as one of those");
  const std::string bytes = from_base64(paper["base64"].get_string());
  if (to_base64(bytes) != paper["base64"].get_string())
    throw HttpError(400, "paper.base64", "the paper is not strict Base64",
                    "encode it with padding and no line breaks");
  if (bytes.size() > kMaxPaperBytes)
    throw HttpError(413, "paper.too_large",
                    fmt::format("the paper is over 15 MB: it has {} bytes", bytes.size()),
                    "use the command line, which takes 100 MB");
  if (extension == ".pdf" && !bytes.starts_with("%PDF-"))
    throw HttpError(415, "paper.type",
                    "the paper's name ends in .pdf, but its content does not start with %PDF-",
                    "export it again");
  publish_file(directory / name, bytes);
  return name;
}

}  // namespace referee
