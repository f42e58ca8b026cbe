#include "core/base/names.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::inline core {
namespace {

constexpr std::string_view kLowerAlphanumerics = "0123456789abcdefghijklmnopqrstuvwxyz";

bool is_digit_string(std::string_view text, std::size_t length, char last_letter) {
  // Counts without branching, because a branch on each digit of a hash is mispredicted half the time.
  std::size_t valid_count = 0;
  for (const char c : text)
    valid_count += static_cast<std::size_t>(static_cast<unsigned char>(c - '0') <= 9) +
                   static_cast<std::size_t>(static_cast<unsigned char>(c - 'a') <= last_letter - 'a');
  return text.size() == length && valid_count == length;
}

}  // namespace

bool DigestRule::accepts(std::string_view text) { return is_digit_string(text, 64, 'f'); }
bool CommitRule::accepts(std::string_view text) { return is_digit_string(text, 40, 'f'); }
bool SubmissionRule::accepts(std::string_view text) { return is_digit_string(text, 12, 'z'); }

bool PathRule::accepts(std::string_view text) {
  return is_utf8(text) && !text.contains('\0') && std::ranges::none_of(split(text, '/'), [](auto part) {
           return part.empty() || part == "." || part == "..";
         });
}

bool SafeNameRule::accepts(std::string_view text) {
  return !text.empty() && text.size() <= 64 && text.front() != '-' && std::ranges::all_of(text, [](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-';
  });
}

std::optional<RelativePath> normalize_relative_path(std::string_view text) {
  const std::string normalized = replace_all(trim(text), "\\", "/");
  const bool has_drive = normalized.size() > 2 && normalized[1] == ':' && normalized[2] == '/';
  if (normalized.starts_with('/') || normalized.starts_with("~/") || has_drive) return std::nullopt;
  std::vector<std::string> parts;
  for (const auto part : split(normalized, '/')) {
    if (part == "..") {
      if (parts.empty()) return std::nullopt;
      parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.emplace_back(part);
    }
  }
  return RelativePath::parse(join(parts, "/"));
}

std::string_view get_base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string get_lowercase_extension(std::string_view path) {
  const auto name = get_base_name(path);
  const auto dot = name.rfind('.');
  return dot == std::string_view::npos ? "" : to_lower(name.substr(dot));
}

std::string make_random_name(std::size_t length) {
  std::string name;
  while (name.size() < length) {
    std::array<std::uint32_t, 16> numbers{};
    if (getentropy(numbers.data(), sizeof numbers) != 0) throw make_os_error("get", "random bytes");
    for (const std::uint32_t number : numbers)
      name += kLowerAlphanumerics[number % kLowerAlphanumerics.size()];
  }
  name.resize(length);
  return name;
}

bool is_loopback_url(std::string_view url) {
  for (const std::string_view origin : {"http://127.0.0.1", "http://localhost"}) {
    if (!url.starts_with(origin)) continue;
    const std::string_view remainder = url.substr(origin.size());
    const std::string_view port = remainder.substr(0, remainder.find('/'));
    return port.empty() || (port.starts_with(':') && std::ranges::all_of(port.substr(1), is_digit));
  }
  return false;
}

}  // namespace referee::inline core
