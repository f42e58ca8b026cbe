#include "languages/r_formula/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/text.hpp"

namespace referee::languages {
namespace {

constexpr int kMaxNesting = 64;
constexpr int kNotPrecedence = 4;
constexpr int kSignPrecedence = 10;
constexpr int kPowerPrecedence = 11;

struct Operator {
  std::string_view symbol;
  int precedence;
};
// Longer symbols come before their prefixes.
constexpr std::array<Operator, 21> kOperators{{
    {"~", 1},  {"||", 2}, {"|", 2},    {"&&", 3},  {"&", 3},  {"==", 5}, {"!=", 5},
    {"<=", 5}, {">=", 5}, {"<", 5},    {">", 5},   {"+", 6},  {"-", 6},  {"**", kPowerPrecedence},
    {"*", 7},  {"/", 7},  {"%in%", 8}, {"%/%", 8}, {"%%", 8}, {":", 9},  {"^", kPowerPrecedence},
}};

bool is_name_character(char c) {
  return is_letter(c) || is_digit(c) || c == '.' || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : text_(text) {}

  Expression parse_all() {
    Expression result = parse_operators(0, 0);
    if (peek() == '=') throw make_node().make_error("`=` compares nothing", "write `==`");
    if (offset_ < text_.size()) {
      throw make_node().make_error(
          fmt::format("`{}` is unexpected", text_.substr(offset_, 20)),
          "check the operators and brackets, and put backquotes round a name with spaces");
    }
    return result;
  }

 private:
  char peek() {
    while (offset_ < text_.size() && is_space(text_[offset_])) ++offset_;
    return offset_ < text_.size() ? text_[offset_] : '\0';
  }
  [[nodiscard]] Expression make_node(Expression::Kind kind = Expression::Kind::name) const {
    return {.kind = kind, .position = offset_ + 1};
  }

  const Operator* peek_operator() {
    peek();
    const auto* found = std::ranges::find_if(kOperators, [&](const Operator& candidate) {
      return text_.substr(offset_).starts_with(candidate.symbol);
    });
    return found == kOperators.end() ? nullptr : found;
  }

  // Parses the operators that bind tighter than `min_precedence`.
  Expression parse_operators(int min_precedence, int depth) {
    if (depth > kMaxNesting)
      throw make_node().make_error(fmt::format("the expression nests deeper than {} levels", kMaxNesting),
                                   "simplify it");
    Expression left = parse_operand(depth);
    for (const Operator* first = peek_operator(); first != nullptr && first->precedence > min_precedence;
         first = peek_operator()) {
      Expression chain{.kind = Expression::Kind::chain, .position = left.position};
      chain.operands.push_back(std::move(left));
      const bool is_power = first->precedence == kPowerPrecedence;  // the one that groups to the right
      for (const Operator* next = first; next != nullptr && next->precedence == first->precedence;
           next = peek_operator()) {
        offset_ += next->symbol.size();
        chain.operators.emplace_back(is_power ? "^" : next->symbol);
        chain.operands.push_back(parse_operators(first->precedence - (is_power ? 1 : 0), depth + 1));
      }
      left = std::move(chain);
    }
    return left;
  }

  Expression parse_operand(int depth) {
    const char c = peek();
    if (c == '-' || c == '+' || c == '!' || c == '~') {
      Expression unary = make_node(Expression::Kind::unary);
      unary.text = text_.substr(offset_++, 1);
      const int min_precedence = c == '!' ? kNotPrecedence : kSignPrecedence;
      unary.operands.push_back(parse_operators(c == '~' ? 1 : min_precedence, depth + 1));
      return unary;
    }
    if (c == '(') return parse_arguments(make_node(Expression::Kind::group), depth);
    if (c == '"' || c == '\'' || c == '`') return parse_quoted(c);
    if (is_digit(c) || (c == '.' && offset_ + 1 < text_.size() && is_digit(text_[offset_ + 1])))
      return parse_number();
    if (!is_name_character(c))
      throw make_node().make_error("a name or a number is missing", "complete the expression");
    Expression name = make_node();
    while (offset_ < text_.size() && is_name_character(text_[offset_])) name.text += text_[offset_++];
    if (peek() != '(') return name;
    name.kind = Expression::Kind::call;
    return parse_arguments(std::move(name), depth);
  }

  Expression parse_arguments(Expression call, int depth) {
    do {
      ++offset_;
      Expression argument = parse_operators(0, depth + 1);
      if (call.kind == Expression::Kind::call && argument.kind == Expression::Kind::name && peek() == '=') {
        ++offset_;
        const std::string name = argument.text;
        argument = parse_operators(0, depth + 1);
        argument.argument_name = name;
      }
      call.operands.push_back(std::move(argument));
    } while (call.kind == Expression::Kind::call && peek() == ',');
    if (peek() == '=') throw make_node().make_error("`=` compares nothing", "write `==`");
    if (peek() != ')') throw make_node().make_error("`)` is missing", "close the bracket");
    ++offset_;
    return call;
  }

  Expression parse_quoted(char quote) {
    Expression result = make_node(quote == '`' ? Expression::Kind::name : Expression::Kind::string);
    for (++offset_; offset_ < text_.size() && text_[offset_] != quote; ++offset_) {
      if (text_[offset_] == '\\' && offset_ + 1 < text_.size()) ++offset_;
      result.text += text_[offset_];
    }
    if (offset_++ == text_.size())
      throw result.make_error(fmt::format("the quote {} is never closed", quote), "close it");
    return result;
  }

  Expression parse_number() {
    Expression result = make_node(Expression::Kind::number);
    double value = 0;
    const auto parsed = std::from_chars(text_.data() + offset_, text_.data() + text_.size(), value);
    if (parsed.ec != std::errc{})
      throw result.make_error(fmt::format("the number `{:.40}` is out of range",
                                          std::string_view(text_.data() + offset_, parsed.ptr)),
                              "correct it");
    offset_ = static_cast<std::size_t>(parsed.ptr - text_.data());
    if (offset_ < text_.size() && text_[offset_] == 'L') ++offset_;
    // R writes whichever of 100000 and 1e+05 is shorter.
    std::array<char, 32> shortest{};
    result.text.assign(shortest.data(), std::to_chars(shortest.begin(), shortest.end(), value).ptr);
    return result;
  }

  std::string_view text_;
  std::size_t offset_ = 0;
};

}  // namespace

std::string Expression::to_string() const {
  std::vector<std::string> parts;
  parts.reserve(operands.size());
  for (const auto& operand : operands)
    parts.push_back((operand.argument_name.empty() ? "" : operand.argument_name + " = ") +
                    operand.to_string());
  switch (kind) {
    case Expression::Kind::number: return text;
    case Expression::Kind::string: return '"' + text + '"';
    case Expression::Kind::name:
      return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_character)
                 ? text
                 : '`' + text + '`';
    case Expression::Kind::call:
    case Expression::Kind::group: return fmt::format("{}({})", text, join(parts, ", "));
    case Expression::Kind::unary: return text + parts[0];
    case Expression::Kind::chain: break;
  }
  std::string result = parts[0];
  for (std::size_t i = 0; i < operators.size(); ++i) {
    const bool is_unspaced =
        std::string_view("/^:").contains(operators[i]) || operators[i] == "%%" || operators[i] == "%/%";
    result += (is_unspaced ? operators[i] : " " + operators[i] + " ") + parts[i + 1];
  }
  return result;
}

void Expression::collect_names(std::set<std::string>& names) const {
  if (kind == Expression::Kind::name) names.insert(text);
  for (const auto& operand : operands) operand.collect_names(names);
}

Error Expression::make_error(std::string_view problem, std::string next_action) const {
  return make_input_error("formula.mistake", fmt::format("at position {}, {}", position, problem),
                          std::move(next_action));
}

Expression parse_expression(std::string_view text) { return ExpressionParser(text).parse_all(); }

}  // namespace referee::languages
