#include <unistd.h>

#include "core/archives/archive.hpp"
#include "core/archives/zip.hpp"
#include "core/base/text.hpp"
#include "core/cli/tool.hpp"
#include "data/parsing/confined_parser.hpp"

namespace referee::data {
namespace {

const Usage kUsage{
    .name = "unpack",
    .summary =
        "Unpack standard input under a seccomp filter. Other tools run this and read its binary output.",
    .example = "referee unpack --format stream --name data.csv.gz <data.csv.gz >messages.bin",
    .options = {{"--format", "FORMAT", "zip, or stream for gzip, bzip2, xz or zstd", true},
                {"--name", "NAME", "The input's name in error messages", true},
                {"--max-bytes", "SIZE", "The limit on the unpacked size (default: 2G)"},
                {"--max-files", "N", "The limit on the number of files in a zip (default: 10000)"}},
};

ExitCode run(const Args& args) {
  constexpr std::uint64_t kMaxInputBytes = std::uint64_t{4} << 30;
  const bool is_zip = args.get_choice("--format", {"zip", "stream"}, "") == "zip";
  const std::string name = args.get_string("--name");
  const TreeLimits limits{.max_bytes = args.get_byte_count("--max-bytes", std::uint64_t{2} << 30),
                          .max_files = args.get_count("--max-files", 10'000)};
  const std::string bytes = read_all(Fd(STDIN_FILENO), name, kMaxInputBytes);
  run_confined_and_exit(name, ParserLimits::make_for_input(bytes.size()), [&](const MessageWriter& writer) {
    if (!is_zip) return writer.send_bytes(decompress(bytes, name, limits.max_bytes));
    const FileMap files = unzip(bytes, name, limits);
    writer.send_strings(get_keys(files));
    for (const auto& [path, contents] : files) writer.send_bytes(contents);
  });
}

}  // namespace
}  // namespace referee::data

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::data::kUsage, referee::data::run);
}
