// Git LFS pointers: the small text files that a clone or a forge's archive has instead of large files.
#pragma once

#include "core/tree/tree.hpp"

namespace referee::inline core {

// A pointer has about 130 bytes, and about 85 more for each LFS extension.
inline constexpr std::size_t kMaxLfsPointerBytes = 320;

bool is_lfs_pointer(std::string_view bytes);
// Returns the paths of the pointers in `tree`, in inventory order. It reads every file of a pointer's size,
// so those files join the calling stage's receipt.
std::vector<std::string> find_lfs_pointers(const Tree& tree);
// A submitter's error that names `path` as a pointer and says how to get the content.
Error make_lfs_pointer_error(std::string code, std::string_view path);

}  // namespace referee::inline core
