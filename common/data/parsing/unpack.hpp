// Unpacks untrusted bytes in the confined `unpack` tool, so that the caller loads neither libarchive nor
// libzip.
#pragma once

#include "core/tree/files.hpp"

namespace referee::data {

// Like unzip in core/archives/zip.hpp. Also throws zip.invalid if the tool crashes or exceeds a limit.
FileMap unzip_confined(std::string_view bytes, const std::string& file_name, const TreeLimits& limits);
// Like decompress in core/archives/archive.hpp.
std::string decompress_confined(std::string_view bytes, const std::string& file_name,
                                std::uint64_t max_bytes);

}  // namespace referee::data
