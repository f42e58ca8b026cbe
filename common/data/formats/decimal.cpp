#include "data/formats/decimal.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace referee::data {

#ifdef __x86_64__
namespace {

constexpr std::size_t kVectorBytes = 16;

constexpr unsigned kHasNoSeparator = 16;  // an internal addition to NumberFormatFlags

// The constants for parsing a field with one length and one separator position.
struct alignas(32) FieldShape {
  std::array<std::int8_t, kVectorBytes> shuffle_mask;  // right-aligns the digits and pads them with zeros
  double divisor;
  std::uint32_t allowed_flags;  // the flags that it permits; 0 if it has no digits or too many
};

// Indexed by the one-based position of the separator (0 for none), then by the field's length.
constexpr auto kShapes = [] {
  std::array<std::array<FieldShape, kVectorBytes + 1>, kVectorBytes + 1> shapes{};
  for (std::size_t separator_position = 0; separator_position <= kVectorBytes; ++separator_position) {
    for (std::size_t length = std::max<std::size_t>(separator_position, 1); length <= kVectorBytes;
         ++length) {
      const std::size_t digit_count = separator_position == 0 ? length : length - 1;
      const std::size_t integer_digit_count = separator_position == 0 ? length : separator_position - 1;
      if (digit_count == 0 || digit_count == kVectorBytes) continue;
      FieldShape& shape = shapes[separator_position][length];
      shape = {.divisor = 1,
               .allowed_flags = separator_position == 0 ? kHasNoSeparator
                                                        : kHasPoint | kHasComma |
                                                              (digit_count - integer_digit_count == 3
                                                                   ? 0U
                                                                   : unsigned{kHasUnambiguousSeparator})};
      shape.shuffle_mask.fill(-1);
      for (std::size_t i = 0; i < digit_count; ++i)
        shape.shuffle_mask[kVectorBytes - digit_count + i] =
            static_cast<std::int8_t>(i < integer_digit_count ? i : i + 1);
      for (std::size_t i = integer_digit_count; i < digit_count; ++i) shape.divisor *= 10;
    }
  }
  return shapes;
}();

constexpr auto kFlagsByByte = [] {
  std::array<std::uint8_t, 256> flags{};
  flags.fill(kHasNoSeparator);
  flags['.'] |= kHasPoint | kHasUnambiguousSeparator;
  flags[','] |= kHasComma | kHasUnambiguousSeparator;
  return flags;
}();

// Each stage is a separate loop over the batch, because a single long dependency chain for each field would
// stall the pipeline.
class BatchParser {
 public:
  static constexpr std::size_t kSize = 32;

  [[gnu::target("avx2,bmi,bmi2")]] std::size_t parse_batch(const char* text,
                                                           const std::uint32_t* field_offsets,
                                                           std::size_t stride, std::span<double> values,
                                                           unsigned& format_flags) {
    for (std::size_t i = 0; i < values.size(); ++i, field_offsets += stride) {
      const std::uint32_t negative = text[field_offsets[0]] == '-' ? 1 : 0;
      std::memcpy(bytes_[i].data(), text + field_offsets[0] + negative, kVectorBytes);
      lengths_[i] = field_offsets[1] - field_offsets[0] - 1 - negative;
      signs_[i] = std::uint64_t{negative} << 63;
    }
    const std::size_t count = find_shapes(values.size(), format_flags);
    for (std::size_t i = 0; i < count; ++i) {
      __m128i sums = _mm_shuffle_epi8(
          load_digits(i), _mm_load_si128(reinterpret_cast<const __m128i*>(shapes_[i]->shuffle_mask.data())));
      sums = _mm_madd_epi16(_mm_maddubs_epi16(sums, _mm_set1_epi16(0x010A)), _mm_set1_epi32(0x00010064));
      _mm_storeu_si64(&halves_[2 * i],
                      _mm_madd_epi16(_mm_packus_epi32(sums, sums), _mm_set1_epi32(0x00012710)));
      signs_[i] |= std::bit_cast<std::uint64_t>(shapes_[i]->divisor);
    }
    // Both the integer formed by the digits and the power of ten are exact in a double, so the division is
    // correctly rounded.
    for (std::size_t i = 0; i < count; ++i)
      values[i] = ((halves_[2 * i] * 1e8) + halves_[(2 * i) + 1]) / std::bit_cast<double>(signs_[i]);
    return count;
  }

 private:
  [[nodiscard]] __m128i load_digits(std::size_t i) const {
    return _mm_xor_si128(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes_[i].data())),
                         _mm_set1_epi8('0'));
  }

  [[gnu::target("avx2,bmi,bmi2")]] std::size_t find_shapes(std::size_t max_count, unsigned& format_flags) {
    unsigned batch_flags = 0;
    std::size_t i = 0;
    for (; i < max_count && lengths_[i] <= kVectorBytes; ++i) {
      const std::uint32_t non_digit_mask = _bzhi_u32(
          static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_adds_epu8(load_digits(i), _mm_set1_epi8(0x76)))),
          lengths_[i]);
      const std::uint32_t separator_position = _tzcnt_u32(non_digit_mask << 1) % 32;
      shapes_[i] = &kShapes[separator_position][lengths_[i]];
      const unsigned field_flags =
          shapes_[i]->allowed_flags & kFlagsByByte[bytes_[i][(separator_position - 1) % kVectorBytes]];
      if (field_flags == 0 || _blsr_u32(non_digit_mask) != 0) break;
      batch_flags |= field_flags;
    }
    format_flags |= batch_flags & ~kHasNoSeparator;
    return i;
  }

  std::array<std::array<std::uint8_t, kVectorBytes>, kSize> bytes_;
  std::array<std::uint32_t, kSize> lengths_;
  std::array<std::uint64_t, kSize> signs_;  // the sign bit, later combined with the divisor's bits
  std::array<const FieldShape*, kSize> shapes_;
  std::array<std::int32_t, 2 * kSize> halves_;  // the high and low eight digits of each field
};

}  // namespace
#endif

std::size_t parse_short_decimals([[maybe_unused]] const char* text,
                                 [[maybe_unused]] const std::uint32_t* field_offsets,
                                 [[maybe_unused]] std::size_t stride,
                                 [[maybe_unused]] std::span<double> values,
                                 [[maybe_unused]] unsigned& format_flags) {
#ifdef __x86_64__
  static const bool has_simd_support = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  BatchParser parser;
  // The batch size grows from 1, so that a column of long numbers does not cost a full batch for each row.
  for (std::size_t first = 0, size = 1; has_simd_support;
       first += std::exchange(size, std::min(4 * size, BatchParser::kSize))) {
    const std::size_t count =
        parser.parse_batch(text, field_offsets + (first * stride), stride,
                           values.subspan(first, std::min(size, values.size() - first)), format_flags);
    if (count < size) return first + count;
  }
#endif
  return 0;
}

}  // namespace referee::data
