#include "stata.hpp"

#include <array>
#include <cstring>

#include "core/base/error.hpp"

namespace referee::audit {
namespace {

[[noreturn]] void reject_stata_file(std::string_view reason) {
  throw make_input_error("data.malformed",
                         fmt::format("the canary cannot change this Stata file: {}", reason),
                         "save it in a current format");
}

// Throws unless `bytes` has `count` elements of `element_bytes` at `offset`.
void require_range(std::string_view bytes, std::size_t offset, std::size_t count, std::size_t element_bytes) {
  if (element_bytes == 0 || offset > bytes.size() || count > (bytes.size() - offset) / element_bytes)
    reject_stata_file(fmt::format("expected {} elements of {} bytes at offset {}, in {} bytes", count,
                                  element_bytes, offset, bytes.size()));
}

template <class Number>
Number read_number(std::string_view bytes, std::size_t offset) {
  Number number{};
  require_range(bytes, offset, 1, sizeof number);
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

}  // namespace

StataLayout::StataLayout(std::string_view file) {
  const bool is_tagged = file.starts_with("<stata_dta><header><release>11");
  const bool is_supported =
      file.size() > 120 && (is_tagged ? file.substr(52, 3) == "LSF" && (file[30] == '7' || file[30] == '8')
                                      : (file[0] == 114 || file[0] == 115) && file[1] == 2);
  if (!is_supported)
    reject_stata_file(
        fmt::format("its {} bytes are not in a little-endian format from 114 to 118", file.size()));
  const std::size_t count = read_number<std::uint16_t>(file, is_tagged ? 70 : 4);
  row_count = read_number<std::uint32_t>(file, is_tagged ? 79 : 6);
  const auto find_section = [&](std::size_t index, std::string_view tag) {
    return read_number<std::uint64_t>(file, file.find("<map>") + 5 + (8 * index)) + tag.size();
  };
  const std::size_t types_offset = is_tagged ? find_section(2, "<variable_types>") : 109;
  const std::size_t names_offset = is_tagged ? find_section(3, "<varnames>") : types_offset + count;
  const std::size_t name_bytes = is_tagged && file[30] == '8' ? 129 : 33;
  require_range(file, names_offset, (count * name_bytes) + 1, 1);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t code = is_tagged ? read_number<std::uint16_t>(file, types_offset + (2 * i))
                                       : read_number<std::uint8_t>(file, types_offset + i);
    const std::size_t kind = is_tagged ? 65530 - code : code - 251;
    constexpr std::array<std::size_t, 5> kBytes{1, 2, 4, 4, 8};
    variables.push_back({row_bytes, kind < kBytes.size() ? "bilfd"[kind] : 's',
                         kind < kBytes.size() ? kBytes.at(kind)
                         : code == 32768      ? 8
                                              : code});
    row_bytes += variables.back().bytes;
    const auto name = file.substr(names_offset + (i * name_bytes), name_bytes);
    names.emplace_back(name.substr(0, name.find('\0')));
  }
  // In the old formats, the rows follow the sort order, formats, labels and a chain of notes.
  data_offset = is_tagged ? find_section(9, "<data>") : names_offset + (count * (33 + 2 + 49 + 33 + 81)) + 2;
  for (bool has_next_note = !is_tagged; has_next_note;
       data_offset += 5 + std::size_t{read_number<std::uint32_t>(file, data_offset + 1)})
    has_next_note = read_number<char>(file, data_offset) != 0;
  require_range(file, data_offset, row_count, row_bytes);
}

std::optional<double> StataLayout::parse_value(const Variable& variable, std::string_view raw) {
  const auto filter_missing = [](double value, double first_missing) {
    return value < first_missing ? std::optional(value) : std::nullopt;
  };
  switch (variable.type) {
    case 'b': return filter_missing(read_number<std::int8_t>(raw, 0), 101);
    case 'i': return filter_missing(read_number<std::int16_t>(raw, 0), 32741);
    case 'l': return filter_missing(read_number<std::int32_t>(raw, 0), 2147483621);
    case 'f': return filter_missing(read_number<float>(raw, 0), 0x1p127);
    case 'd': return filter_missing(read_number<double>(raw, 0), 0x1p1023);
    default: return std::nullopt;
  }
}

}  // namespace referee::audit
