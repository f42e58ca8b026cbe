// PCRE2 regular expressions over UTF-8. Unlike std::regex, they do not overflow the stack on long input.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace referee::inline core {

// Holds a view of the searched text, which must outlive it. Group 0 is the entire match.
class RegexMatch {
 public:
  explicit operator bool() const { return !offsets_.empty(); }
  [[nodiscard]] bool has_group(int group) const {
    return group < std::ssize(offsets_) / 2 && get_start(group) != std::string_view::npos;
  }
  [[nodiscard]] std::size_t get_start(int group = 0) const {
    return offsets_.at(2 * static_cast<std::size_t>(group));
  }
  [[nodiscard]] std::size_t get_end(int group = 0) const {
    return offsets_.at((2 * static_cast<std::size_t>(group)) + 1);
  }
  // Returns the text of `group`, or "" if it did not participate in the match.
  std::string_view operator[](int group) const {
    return has_group(group) ? text_.substr(get_start(group), get_end(group) - get_start(group)) : "";
  }

 private:
  friend class Regex;

  std::string_view text_;
  std::vector<std::size_t> offsets_;
};

class Regex {
 public:
  // `pattern` may contain JavaScript's \uXXXX. Without (?m), `$` matches only at the end of the text.
  explicit Regex(std::string_view pattern);
  // Compiles `pattern` with PCRE2's JIT, which is faster for repeated use or long text.
  static Regex compile_jit(std::string_view pattern);

  // Returns the first match as a view into `text`. Malformed UTF-8 in `text` never matches.
  [[nodiscard]] std::optional<std::string_view> search(std::string_view text) const;
  [[nodiscard]] RegexMatch match(std::string_view text, std::size_t offset = 0) const;
  // Returns all non-empty, non-overlapping matches in `text`.
  [[nodiscard]] std::vector<RegexMatch> find_all(std::string_view text) const;

 private:
  void enable_jit();

  std::shared_ptr<pcre2_real_code_8> code_;
  bool is_jit_compiled_ = false;
};

}  // namespace referee::inline core
