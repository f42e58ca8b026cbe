#include "data/numbers.hpp"

#include <sys/mman.h>

#include <new>

namespace referee::data {
namespace {

// From this size on, faulting in 4 KiB pages costs more than the arithmetic on them.
constexpr std::size_t kMinMappedBytes = std::size_t{3} << 20;
constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

std::size_t round_up_to_huge_pages(std::size_t byte_count) {
  return (byte_count + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
}

}  // namespace

void* allocate_array(std::size_t byte_count) {
  if (byte_count < kMinMappedBytes) return operator new(byte_count);
  const std::size_t size = round_up_to_huge_pages(byte_count);
  void* mapped = mmap(nullptr, size + kHugePageBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  void* array = mapped;
  std::size_t available_bytes = size + kHugePageBytes;
  std::align(kHugePageBytes, size, array, available_bytes);
  if (array != mapped) munmap(mapped, size + kHugePageBytes - available_bytes);
  munmap(static_cast<char*>(array) + size, available_bytes - size);
  madvise(array, size, MADV_HUGEPAGE);
  return array;
}

void release_array(void* array, std::size_t byte_count) {
  if (byte_count < kMinMappedBytes) return operator delete(array);
  munmap(array, round_up_to_huge_pages(byte_count));
}

void disable_huge_pages(void* array, std::size_t byte_count) {
  if (byte_count >= kMinMappedBytes) madvise(array, round_up_to_huge_pages(byte_count), MADV_NOHUGEPAGE);
}

}  // namespace referee::data
