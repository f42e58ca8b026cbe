// A cursor over LaTeX source. Each `consume_*` function removes text from the start of `remaining`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace referee::paper {

struct LatexSource {
  std::string_view remaining;
  std::size_t file_index = 0;
  std::size_t line = 1;
  bool is_expansion = false;  // true for a macro's expansion, in which `line` does not advance
  // For a macro's expansion, the source after the call. A command at the end of the expansion reads its
  // arguments from there.
  LatexSource* continuation = nullptr;

  // Returns this cursor, or its continuation if it is exhausted.
  LatexSource& get_active_source() {
    return remaining.empty() && continuation != nullptr ? continuation->get_active_source() : *this;
  }
  LatexSource consume_bytes(std::size_t count);
  // Returns the text before `terminator`, and consumes both. Consumes everything if `terminator` is absent.
  LatexSource consume_until(std::string_view terminator);
  // Consumes `character` if it is next, and returns whether it was.
  bool consume_character(char character);
  // Skips whitespace and comments, but stops at a blank line.
  void skip_space();
  // Returns the name of a command whose backslash has been consumed.
  std::string_view consume_command_name();
  // Returns the contents of a braced group, or else a single token.
  LatexSource consume_argument();
  // Returns the text between `open` and `close`. Consumes nothing unless `open` is next and is closed within
  // 5000 bytes.
  std::optional<LatexSource> consume_optional_argument(char open = '[', char close = ']');
};

}  // namespace referee::paper
