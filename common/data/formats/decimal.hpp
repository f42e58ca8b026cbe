// The SIMD fast path for parsing short decimal numbers. Nearly every cell of a large file takes it.
#pragma once

#include <cstdint>
#include <span>

namespace referee::data {

// Bit flags for the formats that occur among a column's numbers.
enum NumberFormatFlags : std::uint8_t {
  kHasPoint = 1,
  kHasComma = 2,
  kHasUnambiguousSeparator = 4,  // it is not followed by exactly three digits, so it marks decimals
  kHasLongInteger = 8,           // an integer of at least 2^53
};

// Parses fields into `values`, and returns how many it parsed. It stops at the first field that is not an
// optional minus sign and 1 to 15 digits with at most one `.` or `,`, and returns 0 on a processor without
// AVX2 and BMI2. Adds the NumberFormatFlags of the parsed fields to `format_flags`.
//
// The first field is the bytes of `text` from `field_offsets[0]` up to, but excluding, `field_offsets[1] -
// 1`. The next field's offsets are `stride` elements later. `text` must be followed by `kTextPadding`
// readable bytes.
std::size_t parse_short_decimals(const char* text, const std::uint32_t* field_offsets, std::size_t stride,
                                 std::span<double> values, unsigned& format_flags);

}  // namespace referee::data
