#include "core/yaml/edit.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/yaml/write.hpp"
#include "core/yaml/yaml.hpp"

namespace referee::inline core {
namespace {

using NodeKind = YamlNode::Kind;

class Editor {
 public:
  Editor(std::string_view text, std::string_view origin) : text_(text), root_(parse_yaml(text, origin)) {
    for (std::string_view remainder = text; !remainder.empty(); take_code_point(remainder))
      offsets_.push_back(text.size() - remainder.size());
    offsets_.push_back(text.size());
    convert_to_byte_offsets(root_);
  }

  [[nodiscard]] const YamlNode& get_root() const { return root_; }

  [[nodiscard]] std::string replace(const YamlNode& member, bool in_flow, const Json& value,
                                    bool on_one_line) const {
    const bool is_block = is_block_scalar(member) || (!member.is_flow && !member.children.empty());
    const bool was_blank = member.begin == member.end;
    const bool is_single_line = !format_yaml_member_value(value, 0).contains("\n");
    const bool stays_flow =
        member.is_flow && !member.children.empty() && find_comments(member, member.begin, member.end).empty();
    if (!was_blank && (in_flow || stays_flow || (is_single_line && !is_block && member.children.empty()))) {
      const YamlNode& example = member.children.empty() ? member : member.children.front();
      return splice(member.begin, member.end, format_yaml_flow(value, text_[example.begin]));
    }
    if (in_flow)
      return splice(member.key_end, std::max(member.end, member.key_end), ": " + format_yaml_flow(value));

    const std::size_t indent = get_column(member.key_begin);
    const std::size_t colon = text_.find(':', member.key_end) + 1;
    const std::size_t first_end = find_line_end(colon);
    const std::size_t end = find_line_end(std::max(member.end, colon));
    if (member.kind == NodeKind::list && is_block && !value.get_items().empty() && !on_one_line)
      return splice(first_end, end, format_items(member, first_end, value));

    // Comments in the replaced range are preserved: one on the key's line stays there, and the others move
    // above it.
    std::string replacement =
        on_one_line ? " " + format_yaml_flow(value) : format_yaml_member_value(value, indent);
    for (const auto comment : find_comments(member, colon, first_end))
      replacement.insert(std::min(replacement.find('\n'), replacement.size()), fmt::format("  {}", comment));
    const std::size_t start = member.key_begin - indent;
    std::string preceding_comments;
    for (const auto comment : find_comments(member, first_end, end))
      preceding_comments += fmt::format("{}{}\n", std::string(indent, ' '), comment);
    return splice(start, end,
                  fmt::format("{}{}{}", preceding_comments, text_.substr(start, colon - start), replacement));
  }

  // Removes `member`, but preserves its comments.
  [[nodiscard]] std::string remove(const YamlNode& member) const {
    const std::size_t indent = get_column(member.key_begin);
    const std::size_t begin = member.key_begin - indent - (text_.contains("\r\n") ? 2 : 1);
    const std::size_t end = find_line_end(std::max(member.end, member.key_end));
    std::string retained_comments;
    for (const auto comment : find_comments(member, member.key_end, end))
      retained_comments += fmt::format("\n{}{}", std::string(indent, ' '), comment);
    return splice(begin, end, retained_comments);
  }

  // Inserts after `previous`, or at the start of `map` if it is null.
  [[nodiscard]] std::string insert(const YamlNode& map, const YamlNode* previous, const std::string& key,
                                   const Json& value, bool on_one_line) const {
    if (map.is_flow) {
      const std::string member = format_yaml_scalar(key) + ": " + format_yaml_flow(value);
      if (previous != nullptr) return splice(previous->end, previous->end, ", " + member);
      const std::size_t inside = text_.find('{', map.begin) + 1;
      return splice(inside, inside, member + (map.children.empty() ? "" : ", "));
    }
    const std::size_t indent = get_column(map.children.front().key_begin);
    const std::string member =
        std::string(indent, ' ') + format_yaml_scalar(key) + ":" +
        (on_one_line ? " " + format_yaml_flow(value) : format_yaml_member_value(value, indent));
    if (previous == nullptr && &map == &root_)
      return splice(map.begin - indent, map.begin - indent, member + '\n');
    const std::size_t offset =
        find_line_end(previous != nullptr ? std::max(previous->end, previous->key_end) : map.key_end);
    return splice(offset, offset, '\n' + member);
  }

 private:
  void convert_to_byte_offsets(YamlNode& node) const {
    for (auto* position : {&node.key_begin, &node.key_end, &node.begin, &node.end})
      *position = offsets_.at(std::min(*position, offsets_.size() - 1));
    for (auto& child : node.children) convert_to_byte_offsets(child);
    // libyaml includes trailing blank lines in a block scalar's range.
    while (node.end > node.begin && is_space(text_[node.end - 1])) --node.end;
  }

  [[nodiscard]] bool is_block_scalar(const YamlNode& node) const {
    return node.kind == NodeKind::scalar && std::string_view("|>").contains(text_.substr(node.begin, 1));
  }
  [[nodiscard]] std::size_t get_column(std::size_t offset) const {
    return offset - (text_.substr(0, offset).rfind('\n') + 1);
  }
  [[nodiscard]] std::size_t find_line_end(std::size_t offset) const {
    return std::min(text_.find_first_of("\r\n", offset), text_.size());
  }

  [[nodiscard]] std::string splice(std::size_t begin, std::size_t end, std::string_view replacement) const {
    const std::string lines =
        replace_all(replace_all(replacement, "\r\n", "\n"), "\n", text_.contains("\r\n") ? "\r\n" : "\n");
    return fmt::format("{}{}{}", text_.substr(0, begin), lines, text_.substr(end));
  }

  [[nodiscard]] bool is_in_scalar(const YamlNode& node, std::size_t offset) const {
    if (offset >= node.key_begin && offset < node.key_end) return true;
    if (node.kind == NodeKind::scalar)
      return offset >= (is_block_scalar(node) ? find_line_end(node.begin) : node.begin) && offset < node.end;
    const auto child = std::ranges::upper_bound(node.children, offset, {}, &YamlNode::end);
    return child != node.children.end() && is_in_scalar(*child, offset);
  }

  [[nodiscard]] std::vector<std::string_view> find_comments(const YamlNode& node, std::size_t begin,
                                                            std::size_t end) const {
    std::vector<std::string_view> found;
    const std::string_view text = text_.substr(0, end);
    for (std::size_t offset = text.find('#', begin); offset < end; offset = text.find('#', offset + 1)) {
      if (is_in_scalar(node, offset)) continue;
      found.push_back(text.substr(offset, find_line_end(offset) - offset));
      offset = find_line_end(offset);
    }
    return found;
  }

  // An unchanged item keeps its source lines. A removed item leaves its comments.
  [[nodiscard]] std::string format_items(const YamlNode& list, std::size_t begin, const Json& value) const {
    const std::size_t indent = get_column(list.begin);
    std::vector<std::string> replacement(value.get_items().size());
    std::string text;
    for (const auto& original : list.children) {
      const std::size_t end = find_line_end(original.end);
      const Json old_value = to_typed_json(original);
      std::size_t index = 0;
      while (index < replacement.size() &&
             (!replacement[index].empty() || value.get_items()[index] != old_value))
        ++index;
      if (index < replacement.size()) {
        replacement[index] = text_.substr(begin, end - begin);
      } else {
        for (const auto comment : find_comments(list, begin, end))
          text += fmt::format("\n{}{}", std::string(indent, ' '), comment);
      }
      begin = end;
    }
    for (std::size_t i = 0; i < replacement.size(); ++i)
      text += replacement[i].empty() ? '\n' + format_yaml_item(value.get_items()[i], indent) : replacement[i];
    return text;
  }

  std::string_view text_;
  YamlNode root_;
  std::vector<std::size_t> offsets_;  // of each code point
};

Json nest_value(std::span<const std::string> keys, const Json& value) {
  return keys.empty() ? value : Json::make_object({{keys.front(), nest_value(keys.subspan(1), value)}});
}

using Keys = std::vector<std::string>;

// In a list, `key` is an index.
const YamlNode* find_child(const YamlNode& node, const std::string& key) {
  return node.kind == NodeKind::list && is_digit(key[0]) ? &node.children.at(std::stoul(key))
                                                         : node.find(key);
}

// A `value` of nullopt removes the key.
Json apply_to_document(Json document, std::span<const std::string> keys, const std::optional<Json>& value) {
  if (keys.empty()) return value.value_or(Json());
  if (auto* items = document.get_if<Json::Array>()) {
    Json& item = items->at(std::stoul(keys.front()));
    item = apply_to_document(item, keys.subspan(1), value);
  } else if (keys.size() == 1 && !value) {
    document.erase(keys.front());
  } else {
    document.set(keys.front(), apply_to_document(document[keys.front()], keys.subspan(1), value));
  }
  return document;
}

// Returns the last member of `map` that precedes `key` in `order`. A key that is not in `order` goes last.
const YamlNode* find_preceding_member(const YamlNode& map, const std::string& prefix, std::string_view key,
                                      std::span<const std::string> order) {
  const auto rank = [&](std::string_view name) {
    const std::string path = prefix + std::string(name);
    return std::ranges::find_if(
        order, [&](const std::string& field) { return field == path || field.starts_with(path + "."); });
  };
  const YamlNode* previous = nullptr;
  for (const auto& member : map.children) {
    if (rank(member.key) < rank(key) || rank(key) == order.end()) previous = &member;
  }
  // At the root, keys that are not in `order`, such as `version`, stay first.
  return previous == nullptr && prefix.empty() && !map.children.empty() &&
                 rank(map.children.front().key) == order.end()
             ? map.children.data()
             : previous;
}

// Returns alternative edited texts for one change, in order of preference.
std::vector<std::string> list_candidate_edits(const Editor& editor, std::span<const std::string> keys,
                                              const std::optional<Json>& value,
                                              std::span<const std::string> order) {
  std::string prefix;
  for (const YamlNode* parent = &editor.get_root();
       parent->kind == NodeKind::map || (parent->kind == NodeKind::list && is_digit(keys[0][0]));
       keys = keys.subspan(1)) {
    const YamlNode* member = find_child(*parent, keys.front());
    const Json inner = nest_value(keys.subspan(1), value.value_or(Json()));
    if (member == nullptr) {
      std::vector<std::string> candidates;
      const YamlNode* previous = find_preceding_member(*parent, prefix, keys.front(), order);
      // A preceding block scalar may absorb the newline, and an inserted one may absorb a following comment.
      for (const bool on_one_line : {false, true})
        candidates.push_back(editor.insert(*parent, previous, keys.front(), inner, on_one_line));
      if (previous != nullptr)
        candidates.push_back(editor.insert(*parent,
                                           previous == parent->children.data() ? nullptr : previous - 1,
                                           keys.front(), inner, false));
      return candidates;
    }
    if (keys.size() == 1 && !value)
      return parent->is_flow || member == parent->children.data() ? std::vector<std::string>()
                                                                  : std::vector{editor.remove(*member)};
    if (keys.size() == 1 || member->kind == NodeKind::null ||
        (member->kind == NodeKind::map && member->children.empty()))
      return {editor.replace(*member, parent->is_flow, inner, false),
              editor.replace(*member, parent->is_flow, inner, true)};
    prefix += keys.front() + ".";
    parent = member;
  }
  return {};
}

std::optional<std::string> apply_to_text(const std::string& text, std::string_view origin, const Keys& keys,
                                         const std::optional<Json>& value,
                                         std::span<const std::string> order) {
  const Editor editor(text, origin);
  const auto candidates = list_candidate_edits(editor, keys, value, order);
  const Json before = to_typed_json(editor.get_root());
  const Json expected = candidates.empty() ? Json() : apply_to_document(before, keys, value);
  if (expected == before && !candidates.empty()) return text;
  for (const auto& edited : candidates) {
    try {
      if (to_typed_json(parse_yaml(edited, origin)) == expected) return edited;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): try the next candidate
    }
  }
  return std::nullopt;
}

// Edits each list item that corresponds to one in `replacement`, by first value or by index, key by key, so
// that its other lines are preserved.
std::string edit_items_in_place(std::string text, std::string_view origin, Keys keys,
                                const Json::Array& replacement) {
  Json original = to_typed_json(parse_yaml(text, origin));
  for (const auto& key : keys) original = Json(original[key]);
  keys.resize(keys.size() + 2);
  for (std::size_t index = 0; index < original.get_items().size(); ++index) {
    const Json& item = original.get_items()[index];
    if (item.get_members().empty() || std::ranges::contains(replacement, item)) continue;
    auto matching_item =
        std::ranges::find(replacement, item.get_members()[0].second,
                          [&](const Json& candidate) { return candidate[item.get_members()[0].first]; });
    if (matching_item == replacement.end() && replacement.size() == original.get_items().size())
      matching_item = replacement.begin() + static_cast<std::ptrdiff_t>(index);
    if (matching_item == replacement.end()) continue;
    keys[keys.size() - 2] = std::to_string(index);
    const Json merged_item = merge_objects(item, *matching_item);
    for (const auto& [key, unused] : merged_item.get_members()) {
      keys.back() = key;
      const Json* value = matching_item->find(key);
      if (!is_digit(key[0]))
        text = apply_to_text(text, origin, keys, value != nullptr ? std::optional(*value) : std::nullopt, {})
                   .value_or(text);
    }
  }
  return text;
}

}  // namespace

std::string set_yaml_field(std::string_view text, std::string_view origin, std::string_view field,
                           const Json& value, std::span<const std::string> order) {
  constexpr std::string_view kByteOrderMark = "\ufeff";
  if (text.starts_with(kByteOrderMark))
    return std::string(kByteOrderMark) +
           set_yaml_field(text.substr(kByteOrderMark.size()), origin, field, value, order);
  const auto parts = split(field, '.');
  const Keys keys(parts.begin(), parts.end());
  const bool has_items = !value.get_items().empty() && !value.get_items()[0].get_members().empty();
  const auto edited =
      is_utf8(text)
          ? apply_to_text(has_items ? edit_items_in_place(std::string(text), origin, keys, value.get_items())
                                    : std::string(text),
                          origin, keys, value, order)
          : std::nullopt;
  if (edited) return *edited;
  throw make_input_error(
      "yaml.not_editable",
      fmt::format("`{}` of {} cannot be set without changing something else", field, origin),
      "edit the file by hand, and save it as UTF-8");
}

}  // namespace referee::inline core
