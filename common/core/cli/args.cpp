#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/base/text.hpp"
#include "core/cli/tool.hpp"

namespace referee::inline core {
namespace {

Error make_value_error(std::string_view name, std::string_view value, std::string_view expected) {
  return make_setup_error("usage.bad_value", fmt::format("{} cannot be `{}`", name, value),
                          fmt::format("give {}", expected));
}

// The number at the start of the text, and what follows it.
template <class Number>
std::pair<std::optional<Number>, std::string_view> parse_leading_number(std::string_view text) {
  Number number{};
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc{}) return {std::nullopt, text};
  return {number, trim(text.substr(static_cast<std::size_t>(parsed.ptr - text.data())))};
}

}  // namespace

std::optional<std::string> Args::find(std::string_view name) const {
  const auto values = get_values(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::string Args::get_string(std::string_view name) const {
  auto value = find(name);
  if (!value) {
    throw make_setup_error("usage.missing", fmt::format("{} is required", name),
                           fmt::format("see `referee {} --help`", command_.front()));
  }
  return *value;
}

std::vector<std::string> Args::get_values(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

std::uint64_t Args::get_count(std::string_view name, std::uint64_t fallback) const {
  const auto value = find(name);
  if (!value) return fallback;
  const auto [number, suffix] = parse_leading_number<std::uint32_t>(*value);
  if (!number || !suffix.empty()) throw make_value_error(name, *value, "a whole number");
  return *number;
}

std::uint64_t Args::get_byte_count(std::string_view name, std::uint64_t fallback) const {
  const auto value = find(name);
  if (!value) return fallback;
  const auto [number, suffix] = parse_leading_number<double>(*value);
  std::string unit = to_lower(suffix);
  if (unit.ends_with('b')) unit.pop_back();
  if (unit.size() == 2 && unit.ends_with('i')) unit.pop_back();
  const auto power = unit.empty() ? 0 : std::string_view(" kmgt").find(unit);
  const bool is_valid = number && unit.size() < 2 && power != std::string_view::npos;
  const double size = is_valid ? std::ldexp(*number, 10 * static_cast<int>(power)) : -1;
  if (std::isnan(size) || size < 0 || size > 0x1p60)
    throw make_value_error(name, *value, "a size such as 500M or 2G");
  return static_cast<std::uint64_t>(size);
}

double Args::get_positive_number(std::string_view name, double fallback) const {
  const auto value = find(name);
  if (!value) return fallback;
  const auto [number, suffix] = parse_leading_number<double>(*value);
  if (!number || !suffix.empty() || std::isnan(*number) || *number <= 0 || *number > 1e9) {
    throw make_value_error(name, *value, "a positive number");
  }
  return *number;
}

std::string Args::get_choice(std::string_view name, const std::vector<std::string>& choices,
                             std::string_view fallback) const {
  const auto value = find(name);
  if (value && !std::ranges::contains(choices, *value))
    throw make_value_error(name, *value, "one of " + join(choices, ", "));
  return value.value_or(std::string(fallback));
}

Path Args::get_work_directory() const {
  return find("--work-dir").value_or(get_environment_variable("REFEREE_WORK_DIR").value_or(".referee"));
}

Path Args::get_registry_path(const std::optional<std::string>& fallback) const {
  for (const auto& name : {find("--registry"), get_environment_variable("REFEREE_REGISTRY"), fallback}) {
    if (name) return *name;
  }
  throw make_setup_error(
      "registry.unnamed", "no registry is named by --registry or REFEREE_REGISTRY",
      "make one with `referee init DIR`, then give --registry DIR or set REFEREE_REGISTRY");
}

void Args::print_result(const Json& document, std::string_view text) const {
  print(has_option("--json") ? write_json(document) : std::string(text));
}

}  // namespace referee::inline core
