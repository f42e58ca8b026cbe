#include "data/parsing/encoding.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <memory>

#include "core/base/error.hpp"
#include "data/parsing/csv_scanner.hpp"

namespace referee::data {
namespace {

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

// Returns null if `encoding` is not supported.
Converter open_converter(const std::string& encoding) {
  if (encoding.empty() || encoding.contains('/')) return {nullptr, iconv_close};
  iconv_t descriptor = iconv_open("UTF-8", encoding.c_str());
  return {reinterpret_cast<std::intptr_t>(descriptor) == -1 ? nullptr : descriptor, iconv_close};
}

}  // namespace

bool is_supported_encoding(const std::string& encoding) { return open_converter(encoding) != nullptr; }

std::string convert_to_utf8(std::string_view bytes, const std::string& encoding, std::string_view file_name) {
  const Converter converter = open_converter(encoding);
  if (!converter)
    throw make_input_error("data.encoding", fmt::format("iconv does not support the encoding `{}`", encoding),
                           "use a name that `iconv --list` prints");
  std::string text;
  text.reserve(bytes.size());
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): iconv does not write to its input
  char* input = const_cast<char*>(bytes.data());
  std::size_t input_left = bytes.size();
  for (bool is_flushed = false; !is_flushed;) {
    std::array<char, std::size_t{64} << 10> buffer;
    char* output = buffer.data();
    std::size_t output_left = buffer.size();
    // A final call with no input flushes a character that a stateful encoding has buffered.
    is_flushed = input_left == 0;
    const bool has_failed = iconv(converter.get(), is_flushed ? nullptr : &input, &input_left, &output,
                                  &output_left) == SIZE_MAX &&
                            errno != E2BIG;
    text.append(buffer.data(), output);
    if (has_failed)
      throw make_input_error("data.encoding",
                             fmt::format("line {} of {} is not valid in the declared encoding `{}`",
                                         count_lines(text) + 1, file_name, encoding),
                             "correct `encoding` in claims.yaml");
  }
  return text;
}

}  // namespace referee::data
