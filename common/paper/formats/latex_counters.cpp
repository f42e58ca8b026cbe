#include "paper/formats/latex_counters.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace referee::paper {
namespace {

constexpr long kMaxCounterValue = 9999;

std::string format_roman_numeral(long value) {
  constexpr auto kNumerals = std::to_array<std::pair<long, std::string_view>>(
      {{100, "C"}, {90, "XC"}, {50, "L"}, {40, "XL"}, {10, "X"}, {9, "IX"}, {5, "V"}, {4, "IV"}, {1, "I"}});
  std::string text;
  for (const auto& [numeral_value, numeral] : kNumerals) {
    for (; value >= numeral_value; value -= numeral_value) text += numeral;
  }
  return text;
}

// `style` is the name of a command such as \arabic.
std::string format_counter(long value, std::string_view style) {
  if (style == "arabic") return std::to_string(value);
  std::string text = format_roman_numeral(value);
  if (style.ends_with("lph"))
    text.assign(value >= 1 && value <= 26 ? 1 : 0, static_cast<char>('A' + value - 1));
  return style == "alph" || style == "roman" ? to_lower(text) : text;
}

}  // namespace

void LatexCounters::set_counter(const std::string& counter, long value) {
  values_[counter] = std::clamp(value, -kMaxCounterValue, kMaxCounterValue);
}

void LatexCounters::step_counter(const std::string& counter) {
  set_counter(counter, values_[counter] + 1);
  if (counter == "chapter" && table_parent_.empty()) table_parent_ = counter;
  if (counter == table_parent_) set_counter("table", 0);
  if (counter == "table") set_counter("subtable", 0);
}

std::optional<std::string> LatexCounters::find_default_format(std::string_view name) const {
  if (name == "thetable")
    return (table_parent_.empty() ? "" : fmt::format("\\the{}.", table_parent_)) + "\\arabic{table}";
  if (name != "thesection" && name != "thechapter") return std::nullopt;
  return fmt::format("\\{}{{{}}}", is_in_appendix_ ? "Alph" : "arabic", name.substr(3));
}

std::optional<std::string> LatexCounters::process_command(LatexSource& source, std::string_view name) {
  const auto consume_text = [&] { return std::string(trim(source.consume_argument().remaining)); };
  if (std::ranges::contains(std::array{"arabic", "Alph", "alph", "Roman", "roman"}, name))
    return format_counter(values_[consume_text()], name);
  if (name == "setcounter" || name == "addtocounter") {
    const std::string counter = consume_text();
    const long value =
        std::clamp(std::strtol(consume_text().c_str(), nullptr, 10), -kMaxCounterValue, kMaxCounterValue);
    set_counter(counter, value + (name == "setcounter" ? 0 : values_[counter]));
  } else if (name == "stepcounter" || name == "refstepcounter") {
    step_counter(consume_text());
  } else if (name == "numberwithin" || name == "counterwithin") {
    source.consume_character('*');
    const bool is_table = consume_text() == "table";
    if (const std::string parent = consume_text(); is_table && (parent == "section" || parent == "chapter"))
      table_parent_ = parent;
  } else if (name == "appendix") {
    is_in_appendix_ = true;
    values_["section"] = values_["chapter"] = 0;
  } else {
    return std::nullopt;
  }
  return "";
}

}  // namespace referee::paper
