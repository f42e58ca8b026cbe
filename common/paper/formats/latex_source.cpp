#include "paper/formats/latex_source.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::paper {
namespace {

// Returns the offset of the `close` that matches `text[0]`, skipping braced groups, comments and escapes;
// `text.size()` if there is none.
std::size_t find_closing_delimiter(std::string_view text, char close) {
  int depth = 0;
  for (std::size_t offset = 1; offset < text.size(); ++offset) {
    if (text[offset] == close && depth == 0) return offset;
    depth += static_cast<int>(text[offset] == '{') - static_cast<int>(text[offset] == '}');
    if (text[offset] == '%') offset = std::min(text.find('\n', offset), text.size() - 1);
    if (text[offset] == '\\') ++offset;
  }
  return text.size();
}

}  // namespace

LatexSource LatexSource::consume_bytes(std::size_t count) {
  LatexSource consumed = *this;
  consumed.remaining = remaining.substr(0, count);
  consumed.continuation = nullptr;
  remaining.remove_prefix(consumed.remaining.size());
  if (!is_expansion) line += std::ranges::count(consumed.remaining, '\n');
  return consumed;
}

LatexSource LatexSource::consume_until(std::string_view terminator) {
  const LatexSource consumed = consume_bytes(remaining.find(terminator));
  consume_bytes(terminator.size());
  return consumed;
}

bool LatexSource::consume_character(char character) {
  const bool is_next = get_active_source().remaining.starts_with(character);
  if (is_next) get_active_source().consume_bytes(1);
  return is_next;
}

void LatexSource::skip_space() {
  while (!remaining.empty() && !remaining.starts_with("\n\n") &&
         (is_space(remaining[0]) || remaining[0] == '%')) {
    if (consume_bytes(1).remaining == "%") consume_until("\n");
  }
}

std::string_view LatexSource::consume_command_name() {
  const auto end = std::ranges::find_if_not(remaining, [](char c) { return is_letter(c) || c == '@'; });
  return consume_bytes(std::max<std::ptrdiff_t>(end - remaining.begin(), 1)).remaining;
}

LatexSource LatexSource::consume_argument() {
  skip_space();
  if (&get_active_source() != this) return get_active_source().consume_argument();
  if (remaining.starts_with('{')) {
    const std::size_t closing_offset = find_closing_delimiter(remaining, '}');
    consume_bytes(1);
    const LatexSource group = consume_bytes(closing_offset - 1);
    consume_bytes(1);
    return group;
  }
  LatexSource lookahead{remaining};
  if (lookahead.consume_character('\\')) {
    lookahead.consume_command_name();
  } else if (!lookahead.remaining.empty()) {
    take_code_point(lookahead.remaining);
  }
  return consume_bytes(remaining.size() - lookahead.remaining.size());
}

std::optional<LatexSource> LatexSource::consume_optional_argument(char open, char close) {
  constexpr std::size_t kMaxArgumentBytes = 5000;
  if (&get_active_source() != this) return get_active_source().consume_optional_argument(open, close);
  if (!remaining.starts_with(open)) return std::nullopt;
  const std::size_t closing_offset = find_closing_delimiter(remaining.substr(0, kMaxArgumentBytes), close);
  if (closing_offset == std::min(remaining.size(), kMaxArgumentBytes)) return std::nullopt;
  consume_bytes(1);
  const LatexSource argument = consume_bytes(closing_offset - 1);
  consume_bytes(1);
  return argument;
}

}  // namespace referee::paper
