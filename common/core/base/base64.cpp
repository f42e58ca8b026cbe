#include "core/base/base64.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace referee::inline core {
namespace {

// Applies EVP_EncodeBlock or EVP_DecodeBlock to `input`. Their lengths are `int`, so it is passed in chunks.
std::string convert_blocks(std::string_view input, decltype(&EVP_EncodeBlock) convert) {
  constexpr std::size_t kChunkBytes = 12 << 10;  // a multiple of both 3 and 4
  std::array<unsigned char, 2 * kChunkBytes> buffer;
  std::string output;
  for (std::size_t offset = 0; offset < input.size(); offset += kChunkBytes) {
    const std::string_view chunk = input.substr(offset, kChunkBytes);
    const int byte_count = convert(buffer.data(), reinterpret_cast<const unsigned char*>(chunk.data()),
                                   static_cast<int>(chunk.size()));
    output.append(reinterpret_cast<const char*>(buffer.data()), static_cast<std::size_t>(byte_count));
  }
  return output;
}

bool is_base64_digit(char c) { return is_letter(c) || is_digit(c) || c == '+' || c == '/'; }

}  // namespace

std::string to_base64(std::string_view bytes) { return convert_blocks(bytes, EVP_EncodeBlock); }

std::string from_base64(std::string_view text) {
  std::string digits = replace_all(text, "\n", "");
  digits.erase(std::ranges::find_if_not(digits, is_base64_digit), digits.end());
  const std::size_t byte_count = digits.size() * 3 / 4;
  // EVP_DecodeBlock needs complete groups of four digits, and cannot fail on these. `A` encodes zero bits.
  digits.resize((digits.size() + 3) / 4 * 4, 'A');
  std::string bytes = convert_blocks(digits, EVP_DecodeBlock);
  bytes.resize(byte_count);
  return bytes;
}

}  // namespace referee::inline core
