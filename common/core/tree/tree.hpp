// A directory with its inventory. Every read is verified against the inventory's digests.
#pragma once

#include "core/tree/files.hpp"

namespace referee::inline core {

// Fills the buffer with the next bytes of a file, and returns their count. A short count means end of file.
using ByteStream = std::function<std::size_t(std::span<char>)>;

class Tree {
 public:
  // Receives the name and digest of everything that is read, for the stage's receipt.
  using ReadObserver = std::function<void(const std::string& name, const Digest& digest)>;

  // `label` ends in a slash and is the tree's name in a packet.
  Tree(Path root, std::string label, Inventory inventory, ReadObserver on_read);

  [[nodiscard]] const Inventory& get_inventory() const { return inventory_; }
  [[nodiscard]] std::string read_file(const FileRecord& file) const;
  // The stream throws at end of file if the bytes that it returned do not match `file.sha256`.
  [[nodiscard]] ByteStream open_stream(const FileRecord& file) const;
  // Returns the first `max_bytes` of `file`, after verifying the entire file.
  [[nodiscard]] std::string read_prefix(const FileRecord& file, std::size_t max_bytes) const;
  // Throws if `path` is absent or larger than kMaxDocumentBytes.
  [[nodiscard]] std::string read_document(std::string_view path) const;
  [[nodiscard]] FileMap read_all() const;
  void copy_to(const Directory& target) const;
  // Returns the root directory. Throws unless it contains exactly the inventory's files.
  [[nodiscard]] const Path& get_verified_root() const;
  // Returns one error for each file that was changed, removed or added.
  [[nodiscard]] std::vector<Error> find_differences() const;

 private:
  [[nodiscard]] Error make_digest_error(const FileRecord& file, const Digest& actual) const;
  [[nodiscard]] Error make_error(std::string code, std::string_view path, std::string_view change) const;

  Path root_;
  std::string label_;
  Inventory inventory_;
  ReadObserver on_read_;
};

}  // namespace referee::inline core
