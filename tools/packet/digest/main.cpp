#include "core/cli/tool.hpp"
#include "core/fs/file.hpp"
#include "core/hash/sha256.hpp"

namespace referee {
namespace {

const Usage kUsage{
    .name = "digest",
    .summary = "Print the SHA-256 of a JSON document's canonical form, whatever the layout of its file.",
    .example = "referee digest .referee/a1b2c3d4e5f6/review.json",
    .options =
        {
            {"FILE", "", "The document, or - for standard input", true},
            {"--print", "LAYOUT", "Print the document instead: canonical, tree, sorted or state"},
        },
};

ExitCode run(const Args& args) {
  const std::map<std::string, JsonLayout> layouts{{"canonical", JsonLayout::canonical},
                                                  {"tree", JsonLayout::tree},
                                                  {"sorted", JsonLayout::sorted_file},
                                                  {"state", JsonLayout::state_file}};
  const std::string layout = args.get_choice("--print", {"canonical", "tree", "sorted", "state"}, "");
  const std::string file = args.get_string("FILE") == "-" ? "/dev/stdin" : args.get_string("FILE");
  const Json document = parse_json(read_file(file, kMaxDocumentBytes), file);
  if (layout.empty()) {
    const Digest digest = compute_document_digest(document);
    args.print_result(Json::make_object({{"sha256", digest}}), digest.str() + "\n");
  } else {
    print(write_json(document, layouts.at(layout)));
  }
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_tool(argc, argv, referee::kUsage, referee::run); }
