#include "core/base/text.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "core/base/error.hpp"

namespace referee::inline core {
namespace {

std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter == b[j] ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (const auto& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto offset = text.find(from); offset != std::string_view::npos; offset = text.find(from)) {
    result.append(text.substr(0, offset)).append(to);
    text.remove_prefix(offset + from.size());
  }
  return result.append(text);
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_truncated_list(std::span<const std::string> items, std::size_t max_items) {
  if (items.size() <= max_items) return join(items, ", ");
  return fmt::format("{} and {} more", join(items.first(max_items), ", "), items.size() - max_items);
}

std::string format_suggestion(std::string_view unknown_name, std::span<const std::string> candidates) {
  constexpr std::size_t kMaxComparedBytes = 100;  // bounds the quadratic cost of the edit distance
  const std::string target = to_lower(unknown_name.substr(0, kMaxComparedBytes));
  const std::string* nearest = nullptr;
  std::size_t min_distance = 2 + (target.size() / 4);
  for (const auto& candidate : candidates) {
    const std::size_t distance =
        compute_edit_distance(target, to_lower(std::string_view(candidate).substr(0, kMaxComparedBytes)));
    if (distance < min_distance && distance < target.size()) {
      min_distance = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) return fmt::format("did you mean `{}`?", *nearest);
  return candidates.empty() ? "there are none" : "the choices are " + format_truncated_list(candidates, 16);
}

std::string quote_command(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  for (const auto& word : words) {
    const bool is_safe = !word.empty() && std::ranges::all_of(word, [](char c) {
      return is_letter(c) || is_digit(c) || std::string_view("_-./=:@+,").contains(std::string_view(&c, 1));
    });
    quoted.push_back(is_safe ? word : "'" + replace_all(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

std::vector<std::string> split_command(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && is_space(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes =
        c == '\\' && i + 1 < line.size() &&
        (quote == 0 || (quote == '"' && std::string_view("\"\\$`").contains(line.substr(i + 1, 1))));
    if (escapes) {
      words.back() += line[++i];
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) {
    throw make_input_error("command.open_quote", fmt::format("the command `{}` has an unclosed quote", line),
                           "close the quote");
  }
  return words;
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array<std::string_view, 5> kUnits{"bytes", "KB", "MB", "GB", "TB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.{}g} {}", size, size < 999 ? 3 : 4, kUnits.at(unit));
}

}  // namespace referee::inline core
