#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "core/base/base64.hpp"
#include "core/hash/sha256.hpp"

namespace referee {
namespace {

TEST(Base64, MatchesTheVectorsOfRfc4648) {
  for (const auto& [bytes, text] : {std::pair("", ""),
                                    {"f", "Zg=="},
                                    {"fo", "Zm8="},
                                    {"foo", "Zm9v"},
                                    {"foob", "Zm9vYg=="},
                                    {"fooba", "Zm9vYmE="},
                                    {"foobar", "Zm9vYmFy"}}) {
    EXPECT_EQ(to_base64(bytes), text);
    EXPECT_EQ(from_base64(text), bytes);
  }
}

TEST(Base64, RoundTripsEveryByteAcrossChunkBoundaries) {
  for (const int size : {9215, 9216, 9217, 12287, 12288, 12289, 100'000}) {
    std::string bytes;
    for (int index = 0; index < size; ++index) bytes += static_cast<char>(index * 7);
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes) << size;
  }
}

TEST(Base64, DecodingSkipsNewlinesAndStopsAtAnyOtherCharacter) {
  EXPECT_EQ(from_base64("Zm9v\nYmFy\n"), "foobar");
  EXPECT_EQ(from_base64("Zm9vYg"), "foob");
  EXPECT_EQ(from_base64("Zm9v YmFy"), "foo");
  EXPECT_EQ(from_base64("Zg==Zm9v"), "f");
  EXPECT_EQ(from_base64("Z"), "");
}

TEST(Sha256, IncrementalUpdatesMatchThePublishedDigest) {
  Sha256 hash;
  for (const auto* chunk : {"a", "", "bc"}) hash.update(chunk);
  EXPECT_EQ(hash.finish().str(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace referee
