#include "../support.hpp"
#include "core/base/instant.hpp"
#include "core/json/document.hpp"

namespace referee {
namespace {

struct SampleItem {
  std::string name;
  REFEREE_RECORD(JsonField("name", name))
};

struct SampleRecord {
  std::string title;
  std::optional<std::string> note;
  std::optional<bool> is_enabled;
  std::optional<std::int64_t> row_count;
  std::optional<Instant> created_at;
  std::vector<JsonDocument<SampleItem>> items;
  REFEREE_RECORD(JsonField("title", title), JsonField("note", note), JsonField("enabled", is_enabled),
                 JsonField("rows", row_count), JsonField("created_at", created_at), JsonField("items", items))

  std::string unlisted;
};

JsonDocument<SampleRecord> parse_sample(std::string_view text) {
  return parse_record<JsonDocument<SampleRecord>>(text, "sample");
}

std::string format_sample(const JsonDocument<SampleRecord>& document) {
  return write_json(to_json(document), JsonLayout::line);
}

TEST(JsonDocument, ReadsEachFieldByItsStoredKey) {
  const auto document = parse_sample(
      R"({"title":"t","enabled":false,"rows":4.0,"created_at":"2027-01-31T09:00:00Z","items":[{"name":"a"}]})");
  EXPECT_EQ(document->title, "t");
  EXPECT_EQ(document->note, std::nullopt);
  EXPECT_EQ(document->is_enabled, false);
  EXPECT_EQ(document->row_count, 4);
  EXPECT_EQ(document->created_at, Instant::parse("2027-01-31T09:00:00Z"));
  EXPECT_EQ(document->items.at(0)->name, "a");
}

TEST(JsonDocument, ReadsAValueOfAnotherTypeAsEmpty) {
  const auto document =
      parse_sample(R"({"title":1,"note":[],"enabled":"false","rows":"4","created_at":"then","items":{}})");
  EXPECT_EQ(document->title, "");
  EXPECT_EQ(document->note, "");
  EXPECT_EQ(document->is_enabled, std::nullopt);
  EXPECT_EQ(document->row_count, std::nullopt);
  EXPECT_EQ(document->created_at, std::nullopt);
  EXPECT_TRUE(document->items.empty());
}

TEST(JsonDocument, EditsRetainUnknownKeysKeyOrderAndMalformedValues) {
  auto document =
      parse_sample(R"({"z":1.0,"rows":"4","title":"t","items":[{"x":null,"name":"a"},7],"enabled":true})");
  auto items = document->items;
  items.at(0).set(&SampleItem::name, "b");
  document.set(&SampleRecord::items, items);
  document.set(&SampleRecord::title, "u");
  document.set(&SampleRecord::note, std::nullopt);
  document.erase(&SampleRecord::is_enabled);
  EXPECT_EQ(format_sample(document),
            R"({"z":1.0,"rows":"4","title":"u","items":[{"x":null,"name":"b"},7],"note":null})");
  EXPECT_EQ(document->title, "u");
  EXPECT_EQ(document->is_enabled, std::nullopt);
}

TEST(JsonDocument, SelectDistinguishesNullFromAbsent) {
  const auto document = parse_sample(R"({"note":null,"title":"t","z":1})");
  EXPECT_EQ(write_json(document.select(&SampleRecord::title, &SampleRecord::row_count, &SampleRecord::note),
                       JsonLayout::line),
            R"({"title":"t","note":null})");
}

TEST(JsonDocument, RejectsAMemberThatHasNoKey) { EXPECT_THROW(get_json_key(&SampleRecord::unlisted), Error); }

}  // namespace
}  // namespace referee
