#include "json_report.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/cli/tool.hpp"
#include "paper/document/sparse_record.hpp"

namespace referee::audit {
namespace {

// Writes a compact ASCII object without building a `Json` for it, which would take most of the time of a
// scan.
class ObjectWriter {
 public:
  explicit ObjectWriter(std::string& output) : output_(output) {}

  template <class T>
  void add_member(std::string_view key, const T& value) {
    output_.append(std::exchange(is_empty_, false) ? "{\"" : ",\"").append(key).append("\":");
    write_value(value);
  }
  // Adds the same members as `write_sparse_record`.
  void add_sparse_fields(const auto& record, std::initializer_list<std::string_view> required_keys) {
    const auto add_field = [&](const auto& field) {
      if (!paper::has_default_value(field.member) || std::ranges::contains(required_keys, field.key))
        add_member(field.key, field.member);
    };
    record.visit_fields([&](const auto&... field) { (add_field(field), ...); });
  }
  void close_object() { output_ += '}'; }

 private:
  void write_string(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
      output_.append(1, '"').append(text).append(1, '"');
    } else {
      output_ += write_json(text, JsonLayout::tree);
    }
  }

  void write_location(const paper::NumberLocation& location) {
    ObjectWriter writer(output_);
    writer.add_sparse_fields(location.source, {"file", "start"});
    if (location.table) writer.add_member("table", location.table);
    if (location.row) writer.add_member("row", location.row);
    if (location.column) writer.add_member("column", location.column);
    if (location.heading) writer.add_member("heading", location.heading);
    writer.close_object();
  }

  template <class T>
  void write_value(const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
      write_string(value);
    } else if constexpr (std::is_same_v<T, Digest>) {
      output_.append(1, '"').append(value.str()).append(1, '"');
    } else if constexpr (std::is_same_v<T, std::size_t>) {
      output_ += std::to_string(value);
    } else if constexpr (std::is_enum_v<T>) {
      write_string(get_enum_name(value));
    } else if constexpr (std::is_same_v<T, paper::NumberLocation>) {
      write_location(value);
    } else if constexpr (requires { value.has_value(); }) {
      if (value) write_value(*value);
    } else {
      output_ += write_json(to_json(value), JsonLayout::tree);
    }
  }

  std::string& output_;
  bool is_empty_ = true;
};

template <class Item>
void append_item(const Item& item, const std::string& paper_name, std::string& output) {
  ObjectWriter writer(output);
  if constexpr (std::is_same_v<Item, paper::InventoryEntry>) {
    writer.add_sparse_fields(item, {"value", "kind"});
    writer.add_member("paper", paper_name);
    writer.close_object();
  } else {
    Json fields = to_json(item);
    fields.set("paper", paper_name);
    output += write_json(fields, JsonLayout::tree);
  }
}

// Formats the array of each paper's `member`, and appends the pieces of its text to `output`.
template <class Item>
void append_array(std::span<const ScannedPaper> papers, std::string_view key,
                  std::vector<Item> ScannedPaper::* member, std::vector<std::string>& output) {
  constexpr std::size_t kItemsPerBatch = 1000;
  std::vector<std::pair<const std::string*, std::span<const Item>>> batches;
  for (const ScannedPaper& scanned : papers) {
    const std::span<const Item> items = scanned.*member;
    for (std::size_t first = 0; first < items.size(); first += kItemsPerBatch)
      batches.emplace_back(&scanned.paper.name,
                           items.subspan(first, std::min(kItemsPerBatch, items.size() - first)));
  }
  output.push_back(fmt::format(",\n  \"{}\": [", key));
  const std::size_t first_index = output.size();
  output.resize(first_index + batches.size());
  parallel_for(batches.size(), [&](std::size_t index) {
    constexpr std::size_t kTypicalItemBytes = 400;
    std::string text;
    text.reserve(kTypicalItemBytes * batches[index].second.size());
    for (const Item& item : batches[index].second) {
      text += index == 0 && text.empty() ? "\n    " : ",\n    ";
      append_item(item, *batches[index].first, text);
    }
    output[first_index + index] = std::move(text);
  });
  output.emplace_back(batches.empty() ? "]" : "\n  ]");
}

}  // namespace

void print_json_report(std::span<const ScannedPaper> papers) {
  std::vector<std::string> output{"{\n  \"papers\": ["};
  for (const auto& scanned : papers) {
    Json entry = to_json(scanned.paper);
    entry.set("model_call", to_json(scanned.model_call));
    entry.set("refused_proposals", to_json(scanned.rejected_proposals));
    output.push_back((output.size() == 1 ? "\n    " : ",\n    ") + write_json(entry, JsonLayout::tree));
  }
  output.emplace_back("\n  ]");
  append_array(papers, "results", &ScannedPaper::results, output);
  append_array(papers, "tables", &ScannedPaper::tables, output);
  append_array(papers, "numbers", &ScannedPaper::numbers, output);
  output.emplace_back("\n}\n");
  // Nothing is printed until all of it is formatted, so that an error leaves no partial document.
  for (const std::string& text : output) print(text);
}

}  // namespace referee::audit
