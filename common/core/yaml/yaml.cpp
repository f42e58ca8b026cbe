#include "core/yaml/yaml.hpp"

#include <yaml.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/json/json.hpp"
#include "core/regex/regex.hpp"

namespace referee::inline core {
namespace {

class Reader {
 public:
  Reader(std::string_view text, std::string_view origin, AliasPolicy alias_policy)
      : origin_(origin), alias_policy_(alias_policy) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
    text_ = text;
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  YamlNode read_document() {
    YamlNode root;
    advance();
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      advance();
      YamlNode next = read_node(0);
      advance();
      if (next.kind == YamlNode::Kind::null) continue;
      if (root.kind != YamlNode::Kind::null)
        throw make_error("yaml.syntax", next.line, "a second document begins", "keep one");
      root = std::move(next);
    }
    return root;
  }

 private:
  [[nodiscard]] Error make_error(std::string code, std::size_t line, std::string_view message,
                                 std::string next) const {
    return make_input_error(std::move(code), fmt::format("{} line {}: {}", origin_, line, message),
                            std::move(next));
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    const std::string_view problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    if (parser_.error == YAML_READER_ERROR) {
      const auto line = std::ranges::count(text_.substr(0, parser_.problem_offset), '\n');
      throw make_error("yaml.syntax", static_cast<std::size_t>(line) + 1, problem,
                       "save the file as UTF-8 text");
    }
    throw make_error("yaml.syntax", parser_.problem_mark.line + 1, problem,
                     "indent with spaces, and put quotes round any value that holds `: ` or starts with `>`, "
                     "`!` or a backquote");
  }

  YamlNode read_node(std::size_t depth) {
    YamlNode result{.line = event_.start_mark.line + 1, .begin = event_.start_mark.index};
    if (depth > kMaxDocumentDepth) {
      throw make_error("yaml.too_deep", result.line,
                       fmt::format("it nests deeper than the limit of {}", kMaxDocumentDepth), "flatten it");
    }
    // The anchor has the same offset in every member of the event's union.
    const auto* anchor = reinterpret_cast<const char*>(event_.data.scalar.anchor);
    const std::string name = anchor != nullptr && alias_policy_ == AliasPolicy::expand ? anchor : "";
    switch (event_.type) {
      case YAML_SCALAR_EVENT: read_scalar(result); break;
      case YAML_SEQUENCE_START_EVENT:
        result.kind = YamlNode::Kind::list;
        result.is_flow = event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        while (advance() != YAML_SEQUENCE_END_EVENT) result.children.push_back(read_node(depth + 1));
        break;
      case YAML_MAPPING_START_EVENT: read_map(result, depth); break;
      default:
        if (!anchors_.contains(name))
          throw make_error("yaml.alias", result.line, "this alias is not accepted",
                           "write the value out in full");
        return copy_node(anchors_.at(name), result.line, depth);
    }
    // A block ends only where the next thing begins, after any comments.
    result.end =
        result.is_flow || result.children.empty() ? event_.end_mark.index : result.children.back().end;
    if (!name.empty()) anchors_[name] = copy_node(result, result.line, depth);
    return result;
  }

  // Aliases of aliases grow a document exponentially.
  YamlNode copy_node(const YamlNode& node, std::size_t line, std::size_t depth) {
    copied_bytes_ += sizeof node + node.key.size() + node.text.size();
    if (copied_bytes_ > kMaxDocumentBytes || depth > kMaxDocumentDepth)
      throw make_error("yaml.alias", line,
                       fmt::format("its aliases expand beyond {} bytes or {} levels", kMaxDocumentBytes,
                                   kMaxDocumentDepth),
                       "use fewer");
    YamlNode copy{
        .kind = node.kind, .quoted = node.quoted, .line = node.line, .key = node.key, .text = node.text};
    for (const auto& child : node.children) copy.children.push_back(copy_node(child, line, depth + 1));
    return copy;
  }

  void read_scalar(YamlNode& result) const {
    const auto& scalar = event_.data.scalar;
    // YAML would silently drop the `!` from an unquoted `! is.na(x)`, which negates it.
    if (scalar.tag != nullptr && scalar.tag[0] == '!') {
      throw make_error("yaml.syntax", result.line, "a value starts with `!`, which YAML takes for a tag",
                       "put quotes round it");
    }
    result.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    if (result.text.contains('\0'))
      throw make_error("yaml.syntax", result.line, "a value holds a NUL", "remove it");
    result.quoted = scalar.style != YAML_PLAIN_SCALAR_STYLE || scalar.tag != nullptr;
    const bool blank = result.text.empty() || result.text == "~" || result.text == "null";
    result.kind =
        blank && scalar.style == YAML_PLAIN_SCALAR_STYLE ? YamlNode::Kind::null : YamlNode::Kind::scalar;
  }

  void read_map(YamlNode& result, std::size_t depth) {
    result.kind = YamlNode::Kind::map;
    result.is_flow = event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    std::set<std::string> seen_keys;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const YamlNode key = read_node(depth + 1);
      if (key.kind != YamlNode::Kind::scalar)
        throw make_error("yaml.syntax", key.line, "a key is not plain text", "correct it");
      if (key.text == "<<" && !key.quoted)
        throw make_error("yaml.alias", key.line, "merge keys are not accepted", "write the keys out in full");
      if (!seen_keys.insert(key.text).second) {
        throw make_error("yaml.duplicate_key", key.line, fmt::format("the key `{}` appears twice", key.text),
                         "keep one");
      }
      advance();
      result.children.push_back(read_node(depth + 1));
      result.children.back().key = key.text;
      result.children.back().line = key.line;
      result.children.back().key_begin = key.begin;
      result.children.back().key_end = key.end;
    }
  }

  std::string_view origin_;
  AliasPolicy alias_policy_;
  std::map<std::string, YamlNode> anchors_;
  std::size_t copied_bytes_ = 0;
  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &YamlNode::key);
  return found == children.end() ? nullptr : &*found;
}

YamlNode parse_yaml(std::string_view text, std::string_view origin, AliasPolicy alias_policy) {
  return Reader(text, origin, alias_policy).read_document();
}

Json to_typed_json(const YamlNode& node) {
  using Kind = YamlNode::Kind;
  if (node.kind != Kind::scalar) {
    Json value = node.kind == Kind::list ? Json::make_array() : Json::make_object();
    for (const auto& child : node.children) {
      if (node.kind == Kind::list) value.push_back(to_typed_json(child));
      if (node.kind == Kind::map) value.get_if<Json::Object>()->emplace_back(child.key, to_typed_json(child));
    }
    return node.kind == Kind::null ? Json() : value;
  }
  static const Regex true_pattern("^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$");
  static const Regex false_pattern("^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$");
  static const Regex integer_pattern("^[-+]?(?:0|[1-9][0-9]{0,17})$");
  static const Regex float_pattern(R"(^[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+][0-9]{1,2})?$)");
  if (node.quoted) return node.text;
  if (true_pattern.search(node.text) || false_pattern.search(node.text))
    return true_pattern.search(node.text).has_value();
  if (integer_pattern.search(node.text)) return std::stoll(node.text);
  return node.text.size() < 100 && float_pattern.search(node.text) ? Json(std::stod(node.text))
                                                                   : Json(node.text);
}

}  // namespace referee::inline core
