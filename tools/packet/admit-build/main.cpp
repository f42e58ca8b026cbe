#include "core/cli/tool.hpp"
#include "provenance/manifest/admission.hpp"

namespace referee {
namespace {

const Usage kUsage{
    .name = "admit-build",
    .summary =
        "Hash each of referee's own files against its manifest, and print the digest that pins this build.",
    .example = "export REFEREE_BUILD_SHA256=$(referee admit-build)",
};

ExitCode run(const Args& args) {
  const Digest digest = provenance::admit_build(provenance::RehashPolicy::always);
  args.print_result(to_json(provenance::describe_build()), digest.str() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_tool(argc, argv, referee::kUsage, referee::run); }
