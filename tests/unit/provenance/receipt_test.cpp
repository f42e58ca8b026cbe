
#include "provenance/packet/receipt.hpp"
#include "../support.hpp"
#include "core/hash/sha256.hpp"

namespace referee {
namespace {

TEST(Receipt, IsRejectedIfTruncatedOrModifiedAtAnyByte) {
  const std::string bytes = provenance::serialize_receipt({.name = "judge",
                                                           .command = {"judge"},
                                                           .build = "b",
                                                           .inputs = {{"in", compute_sha256("in")}},
                                                           .outputs = {{"out/", compute_sha256("out")}},
                                                           .events = {{.title = "t"}}});
  ASSERT_EQ(provenance::parse_receipt(bytes, "receipts/judge.json").outputs.at("out/"),
            compute_sha256("out"));
  EXPECT_THAT(get_error_message([&] { provenance::parse_receipt(bytes, "receipts/report.json"); }),
              StartsWith("packet.receipt_damaged"));
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    std::string changed = bytes;
    changed[offset] ^= 1;
    for (const auto& corrupted : {changed, bytes.substr(0, offset)}) {
      ASSERT_THAT(get_error_message([&] { provenance::parse_receipt(corrupted, "receipts/judge.json"); }),
                  StartsWith("packet.receipt_damaged"))
          << offset;
    }
  }
}

}  // namespace
}  // namespace referee
