#include "languages/scripts/file_names.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/base/names.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::languages {
namespace {

constexpr std::size_t kMinInflectedWordLength = 4;
constexpr std::size_t kMinMisspelledWordLength = 6;

std::string normalize_file_name(std::string_view utf8, utf8proc_option_t form) {
  if (std::ranges::all_of(utf8, [](char c) { return static_cast<unsigned char>(c) < 0x80; }))
    return std::string(utf8);
  utf8proc_uint8_t* buffer = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(utf8.data()),
                                 static_cast<utf8proc_ssize_t>(utf8.size()), &buffer, form);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(buffer, &std::free);
  return size < 0 ? std::string(utf8) : std::string(buffer, buffer + size);
}

// Splits the stem of `name` into lower-case words and numbers. A sign before a number stays with it.
std::vector<std::string> split_name_words(std::string_view name) {
  static const auto word =
      Regex::compile_jit(R"((?:(?<=[_ ])-)?\d+|\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|[^-_. ])");
  std::vector<std::string> words;
  for (const RegexMatch& match : word.find_all(name.substr(0, name.rfind('.'))))
    words.push_back(to_lower(match[0]));
  return words;
}

std::string get_file_format(std::string_view name) {
  return get_lowercase_extension(name) == ".rda" ? ".rdata" : get_lowercase_extension(name);
}

bool are_similar_words(std::string_view word, std::string_view other_word) {
  const auto [shorter, longer] =
      word.size() <= other_word.size() ? std::pair(word, other_word) : std::pair(other_word, word);
  if (shorter.size() < kMinInflectedWordLength || !std::ranges::all_of(longer, is_letter)) return false;
  if (longer.starts_with(shorter)) {
    const auto suffix = longer.substr(shorter.size());
    return suffix == "s" || suffix == "ed" || (suffix == "d" && shorter.ends_with('e'));
  }
  const auto index = static_cast<std::size_t>(std::ranges::mismatch(shorter, longer).in1 - shorter.begin());
  if (index == 0 || longer.size() < kMinMisspelledWordLength) return false;
  if (longer.size() != shorter.size()) return longer.substr(index + 1) == shorter.substr(index);
  return index + 2 < longer.size() && longer[index] == shorter[index + 1] &&
         longer[index + 1] == shorter[index] && longer.substr(index + 2) == shorter.substr(index + 2);
}

}  // namespace

std::string compose_file_name(std::string_view utf8) { return normalize_file_name(utf8, UTF8PROC_COMPOSE); }

std::string decompose_file_name(std::string_view utf8) {
  return normalize_file_name(utf8, UTF8PROC_DECOMPOSE);
}

std::string make_similarity_key(std::string_view name) {
  std::string key = get_file_format(name) + to_lower(name.substr(0, 1));
  std::ranges::copy_if(name, std::back_inserter(key), is_digit);
  return key;
}

bool are_similar_file_names(std::string_view name, std::string_view other_name) {
  if (get_file_format(name) != get_file_format(other_name)) return false;
  const auto words = split_name_words(name);
  const auto other_words = split_name_words(other_name);
  const auto list_numbers = [](std::vector<std::string> tokens) {
    std::erase_if(tokens, [](const std::string& token) { return !is_digit(token.back()); });
    return tokens;
  };
  if (list_numbers(words) != list_numbers(other_words)) return false;
  if (join(words, "") == join(other_words, "")) return true;
  if (words.size() != other_words.size()) return false;
  const auto [word, other_word] = std::ranges::mismatch(words, other_words);
  return are_similar_words(*word, *other_word) && std::equal(word + 1, words.end(), other_word + 1);
}

}  // namespace referee::languages
