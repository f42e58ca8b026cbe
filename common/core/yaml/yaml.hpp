// A YAML document as a tree of strings. Scalars keep their source text, so 0.50 keeps its digits and `n` is
// not a boolean.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include "core/json/json.hpp"

namespace referee::inline core {

struct YamlNode {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  bool quoted = false;  // quoted or block scalar, so never a number or a boolean
  std::size_t line = 1;
  std::string key;  // for a member of a map
  std::string text;
  std::vector<YamlNode> children;

  // Source positions, in code points from the start of the text after any byte order mark.
  bool is_flow = false;  // in brackets or braces
  std::size_t key_begin = 0;
  std::size_t key_end = 0;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] const YamlNode* find(std::string_view name) const;
};

enum class AliasPolicy : std::uint8_t { reject, expand };

// Rejects duplicate keys, merge keys, a second document and nesting beyond kMaxDocumentDepth. Errors name
// `origin` and the line.
YamlNode parse_yaml(std::string_view text, std::string_view origin,
                    AliasPolicy alias_policy = AliasPolicy::reject);

// Converts `node` with the types of YAML 1.1, in which an unquoted `no` is false and `11E10` is a string.
Json to_typed_json(const YamlNode& node);

}  // namespace referee::inline core
