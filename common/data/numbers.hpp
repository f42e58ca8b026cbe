// Large numeric arrays. Their elements are uninitialized, so that no page is touched before it is written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace referee::data {

// Allocates 3 MiB or more with mmap() and transparent huge pages, and less with `operator new`.
void* allocate_array(std::size_t byte_count);
void release_array(void* array, std::size_t byte_count);
// Call this on an array of which only a small part will be written, so that its resident size stays small.
void disable_huge_pages(void* array, std::size_t byte_count);

template <class T>
struct UninitializedAllocator {
  using value_type = T;

  UninitializedAllocator() = default;
  template <class Other>
  explicit UninitializedAllocator(const UninitializedAllocator<Other>& /*other*/) {}
  T* allocate(std::size_t count) { return static_cast<T*>(allocate_array(count * sizeof(T))); }
  void deallocate(T* array, std::size_t count) { release_array(array, count * sizeof(T)); }
  void construct(T* /*element*/) {}
  bool operator==(const UninitializedAllocator&) const = default;
};

using Numbers = std::vector<double, UninitializedAllocator<double>>;
using Indexes = std::vector<std::uint32_t, UninitializedAllocator<std::uint32_t>>;
using SharedNumbers = std::shared_ptr<const Numbers>;

}  // namespace referee::data

// Compiles a function for both AVX2 and the baseline instruction set, and selects one at load time. Neither
// uses fused multiply-add, so their results are identical.
#if defined(__x86_64__) && !defined(__clang__)
#define REFEREE_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define REFEREE_VECTORIZED
#endif
