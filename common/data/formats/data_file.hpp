// The input of the data readers.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/tree/tree.hpp"
#include "data/numbers.hpp"

namespace referee::data {

// The limit for a file that is decompressed or converted before it is parsed.
inline constexpr std::uint64_t kMaxInMemoryTableBytes = std::uint64_t{2} << 30;

// A data file's name and a source of its bytes.
struct DataFile {
  std::string name;
  std::uint64_t byte_count = 0;
  std::function<ByteStream()> open_stream;  // each call starts at the first byte
  std::optional<std::string> encoding;     // as the claim declares it; unused by formats that store their own
  std::optional<std::string> member_name;  // of the decompressed file, if `name` is compressed

  static DataFile make_in_memory(std::string name, std::string bytes);
  [[nodiscard]] std::vector<char, UninitializedAllocator<char>> read_all_bytes() const;
  // Returns up to `max_bytes` from the start. They are not checked against the file's digest unless they are
  // all of it.
  [[nodiscard]] std::string read_prefix(std::size_t max_bytes) const;
  // Returns the extension that selects the reader.
  [[nodiscard]] std::string get_extension() const;
};

// Returns an in-memory file with the name of `file`, whose contents are `transform` applied to those of
// `file`.
DataFile transform_contents(const DataFile& file,
                            const std::function<std::string(std::string_view)>& transform);

}  // namespace referee::data
