#include "core/regex/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <map>
#include <string>

#include "core/base/error.hpp"

namespace referee::inline core {

namespace {

// Replaces `\S`, `\D` and `\W` outside character classes with the equivalent negated class. With
// PCRE2_MATCH_INVALID_UTF, the JIT of PCRE2 10.42 matches those three against no character outside ASCII.
std::string expand_negated_types(std::string_view pattern) {
  static const std::map<std::string_view, std::string_view> classes{
      {R"(\S)", R"([^\s])"}, {R"(\D)", R"([^\d])"}, {R"(\W)", R"([^\w])"}};
  std::string expanded;
  for (std::size_t class_depth = 0; !pattern.empty();) {
    const std::string_view token = pattern.substr(0, pattern[0] == '\\' ? 2 : 1);
    if (token == "[" && (class_depth == 0 || pattern.starts_with("[:"))) ++class_depth;
    if (token == "]" && class_depth > 0 && !expanded.ends_with("[^")) --class_depth;
    const auto entry = classes.find(token);
    expanded += class_depth == 0 && entry != classes.end() ? entry->second : token;
    pattern.remove_prefix(token.size());
  }
  return expanded;
}

}  // namespace

Regex::Regex(std::string_view pattern) {
  const std::string expanded = expand_negated_types(pattern);
  int code = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expanded.data()), expanded.size(),
                            PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_BSUX | PCRE2_DOLLAR_ENDONLY,
                            &code, &offset, nullptr),
              pcre2_code_free);
  if (!code_)
    throw make_setup_error("policy.bad_pattern",
                           fmt::format("the pattern `{}` is wrong at offset {}", expanded, offset),
                           "correct it");
}

Regex Regex::compile_jit(std::string_view pattern) {
  Regex regex(pattern);
  regex.enable_jit();
  return regex;
}

void Regex::enable_jit() {
  pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
  is_jit_compiled_ = true;
}

RegexMatch Regex::match(std::string_view text, std::size_t offset) const {
  constexpr std::uint32_t kMaxGroups = 64;
  thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data(
      pcre2_match_data_create(kMaxGroups, nullptr), pcre2_match_data_free);
  const auto run = [&](std::uint32_t options) {
    return pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()),
                       text.size(), offset, options, data.get(), nullptr);
  };
  int group_count = run(0);
  if (group_count == PCRE2_ERROR_JIT_STACKLIMIT) group_count = run(PCRE2_NO_JIT);
  RegexMatch found;
  if (group_count == PCRE2_ERROR_NOMATCH) return found;
  if (group_count < 0)
    throw make_input_error(
        "input.pattern_limit",
        fmt::format("matching a pattern against a text of {} bytes failed with PCRE2 error {}", text.size(),
                    group_count),
        "shorten it");
  const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(data.get());
  found.text_ = text;
  found.offsets_.assign(offsets, offsets + (std::size_t{2} * (group_count == 0 ? kMaxGroups : group_count)));
  return found;
}

std::optional<std::string_view> Regex::search(std::string_view text) const {
  const RegexMatch found = match(text);
  return found ? std::optional(found[0]) : std::nullopt;
}

std::vector<RegexMatch> Regex::find_all(std::string_view text) const {
  // Without the JIT, each match would validate the remainder of `text` as UTF-8 again.
  constexpr std::size_t kLongText = 4096;
  if (!is_jit_compiled_ && text.size() > kLongText) {
    Regex jit_copy = *this;
    jit_copy.code_.reset(pcre2_code_copy(code_.get()), pcre2_code_free);
    jit_copy.enable_jit();
    return jit_copy.find_all(text);
  }
  std::vector<RegexMatch> found;
  for (std::size_t offset = 0; offset < text.size();) {
    RegexMatch next = match(text, offset);
    if (!next) break;
    offset = std::max(next.get_end(), next.get_start() + 1);
    if (next.get_end() > next.get_start()) found.push_back(std::move(next));
  }
  return found;
}

}  // namespace referee::inline core
