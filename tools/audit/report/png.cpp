#include "png.hpp"

#include <zlib.h>

#include <cstdint>
#include <new>

namespace referee::audit {
namespace {

const Bytef* as_zlib_bytes(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

std::string encode_big_endian(std::uint64_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string encode_chunk(std::string_view type, std::string_view data) {
  const std::string checked = std::string(type).append(data);
  return encode_big_endian(data.size()) + checked +
         encode_big_endian(crc32_z(0, as_zlib_bytes(checked), checked.size()));
}

// Returns the scanlines, each with filter type 0 and two pixels in a byte.
std::string pack_scanlines(const paper::Bitmap& bitmap) {
  const std::size_t line_bytes = 1 + ((bitmap.width + 1) / 2);
  std::string lines(line_bytes * bitmap.height, '\0');
  for (std::size_t y = 0; y < bitmap.height; ++y) {
    const Bytef* pixels = as_zlib_bytes(bitmap.pixels) + (y * bitmap.width);
    char* packed = lines.data() + (y * line_bytes) + 1;
    for (std::size_t x = 0; x < bitmap.width; x += 2)
      packed[x / 2] = static_cast<char>((pixels[x] & 0xF0) | (x + 1 < bitmap.width ? pixels[x + 1] >> 4 : 0));
  }
  return lines;
}

std::string compress_bytes(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string compressed(size, '\0');
  // With a buffer of this size, compress2 fails only if it cannot allocate memory.
  if (compress2(reinterpret_cast<Bytef*>(compressed.data()), &size, as_zlib_bytes(bytes), bytes.size(),
                Z_DEFAULT_COMPRESSION) != Z_OK)
    throw std::bad_alloc();
  compressed.resize(size);
  return compressed;
}

}  // namespace

std::string encode_png(const paper::Bitmap& bitmap) {
  // Bit depth 4, grayscale, and the default compression, filter and interlace methods.
  const std::string header =
      encode_big_endian(bitmap.width) + encode_big_endian(bitmap.height) + std::string("\4\0\0\0\0", 5);
  return "\x89PNG\r\n\x1A\n" + encode_chunk("IHDR", header) +
         encode_chunk("IDAT", compress_bytes(pack_scanlines(bitmap))) + encode_chunk("IEND", "");
}

}  // namespace referee::audit
