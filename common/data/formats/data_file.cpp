#include "data/formats/data_file.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::data {

DataFile DataFile::make_in_memory(std::string name, std::string bytes) {
  const auto text = std::make_shared<const std::string>(std::move(bytes));
  return {std::move(name), text->size(), [text] {
            return [text, offset = std::size_t{0}](std::span<char> buffer) mutable {
              const std::size_t count = text->copy(buffer.data(), buffer.size(), offset);
              offset += count;
              return count;
            };
          }};
}

std::vector<char, UninitializedAllocator<char>> DataFile::read_all_bytes() const {
  // One byte more, so that the stream reaches its end and is checked.
  std::vector<char, UninitializedAllocator<char>> contents(byte_count + 1);
  contents.resize(open_stream()(contents));
  return contents;
}

std::string DataFile::get_extension() const { return get_lowercase_extension(member_name.value_or(name)); }

std::string DataFile::read_prefix(std::size_t max_bytes) const {
  std::string prefix(std::min<std::size_t>(max_bytes, byte_count + 1), '\0');
  prefix.resize(open_stream()(prefix));
  return prefix;
}

DataFile transform_contents(const DataFile& file,
                            const std::function<std::string(std::string_view)>& transform) {
  const auto bytes = file.read_all_bytes();
  return DataFile::make_in_memory(file.name, transform({bytes.data(), bytes.size()}));
}

}  // namespace referee::data
