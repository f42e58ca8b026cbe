// String functions. Case and whitespace are ASCII only; see unicode.hpp for Unicode.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace referee::inline core {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

template <class Map>
std::vector<std::string> get_keys(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

std::string format_bytes(std::uint64_t bytes);
// Returns `count` and `noun`, pluralized: "1 row", "2 rows".
std::string format_count(std::size_t count, std::string_view noun);
// Joins the first `max_items` of `items` with commas, and appends "and N more" if any are left out.
std::string format_truncated_list(std::span<const std::string> items, std::size_t max_items = 8);
// Returns "did you mean `x`?" if a candidate has a small edit distance to `unknown_name`, otherwise a list of
// `candidates`.
std::string format_suggestion(std::string_view unknown_name, std::span<const std::string> candidates);

// Convert between an argument list and a command line with POSIX shell quoting. Nothing is expanded.
std::string quote_command(std::span<const std::string> arguments);
std::vector<std::string> split_command(std::string_view line);

}  // namespace referee::inline core
