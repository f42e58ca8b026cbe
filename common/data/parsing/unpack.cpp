#include "data/parsing/unpack.hpp"

#include "core/base/environment.hpp"
#include "data/parsing/confined_parser.hpp"

namespace referee::data {
namespace {

ConfinedParser start_unpack_tool(std::string_view format, std::string_view bytes,
                                 const std::string& file_name, const TreeLimits& limits) {
  return {file_name,
          ParserLimits::make_for_input(bytes.size()),
          {get_product_root() / "tools/unpack", fmt::format("--format={}", format), "--name=" + file_name,
           fmt::format("--max-bytes={}", limits.max_bytes), fmt::format("--max-files={}", limits.max_files)},
          bytes};
}

}  // namespace

FileMap unzip_confined(std::string_view bytes, const std::string& file_name, const TreeLimits& limits) {
  try {
    ConfinedParser parser = start_unpack_tool("zip", bytes, file_name, limits);
    const std::vector<std::string> paths = parser.receive_strings();
    parser.require_valid(paths.size() <= limits.max_files, "file count");
    FileMap files;
    std::uint64_t total_bytes = 0;
    for (const std::string& path : paths) {
      parser.require_valid(RelativePath::parse(path).has_value(), "path");
      total_bytes += (files[path] = parser.receive_bytes()).size();
      parser.require_valid(total_bytes <= limits.max_bytes, "total size");
    }
    return files;
  } catch (const Error& error) {
    if (error.code != "data.malformed") throw;
    throw make_setup_error("zip.invalid", error.summary, "make it again");
  }
}

std::string decompress_confined(std::string_view bytes, const std::string& file_name,
                                std::uint64_t max_bytes) {
  return start_unpack_tool("stream", bytes, file_name, {.max_bytes = max_bytes, .max_files = 1})
      .receive_bytes();
}

}  // namespace referee::data
