#include <random>

#include "../support.hpp"
#include "core/html/text_table.hpp"
#include "core/yaml/edit.hpp"
#include "core/yaml/yaml.hpp"
#include "registry/palomar/repair_fields.hpp"

namespace referee {
namespace {

std::string apply_edit(std::string_view text, std::string_view field, std::string_view json) {
  return set_yaml_field(text, "f.yaml", field, parse_json(json, "value"), registry::list_repair_fields());
}

TEST(YamlEdit, ChangesOneValueAndKeepsItsQuotesItsCommentAndEveryOtherByte) {
  EXPECT_EQ(apply_edit("\ufeff# é\r\nproject:\r\n    name:   'Old'   # why\r\n\r\n    x: \"y\"",
                       "project.name", R"("It's")"),
            "\ufeff# é\r\nproject:\r\n    name:   'It''s'   # why\r\n\r\n    x: \"y\"");
  EXPECT_EQ(apply_edit("classification: {arxiv: [\"a\"]}  # c\n", "classification.arxiv", R"(["b", "no"])"),
            "classification: {arxiv: [\"b\", \"no\"]}  # c\n");
}

TEST(YamlEdit, InsertsANewKeyInOrderAndCreatesMissingMappings) {
  EXPECT_EQ(apply_edit("project:\n  # the name\n  name: N\n  license: MIT # l\n# end\n", "project.authors",
                       R"(["A: B"])"),
            "project:\n  # the name\n  name: N\n  authors:\n    - \"A: B\"\n  license: MIT # l\n# end\n");
  EXPECT_EQ(apply_edit("project:\n  # the licence\n  license: MIT\n", "project.name", R"("N2")"),
            "project:\n  name: N2\n  # the licence\n  license: MIT\n");
  EXPECT_EQ(apply_edit("version: v0.4\nreview: # soon\n", "review.status", R"("11E10")"),
            "version: v0.4\nreview:  # soon\n  status: \"11E10\"\n");
  EXPECT_EQ(apply_edit("version: v0.4", "project.description", R"("One.\n\nTwo.")"),
            "version: v0.4\nproject:\n  description: |-\n    One.\n\n    Two.");
}

TEST(YamlEdit, PreservesUnchangedItemsAndTheCommentsOfRemovedItems) {
  EXPECT_EQ(apply_edit("sources: # all\n# first\n- title:   'A #1'\n- title: B # second\nz: 1\n", "sources",
                       R"([{"title": "A #1"}, {"title": "C", "id": "x"}])"),
            "sources: # all\n# first\n- title:   'A #1'\n- title: C # second\n  id: x\nz: 1\n");
  EXPECT_EQ(apply_edit("sources:\n- title: A # a\n- title: \"B\"\n  authors: ['X']  # x\n  old: 1 # o\n  "
                       "relationship: other\n",
                       "sources", R"([{"title": "B", "authors": ["X"], "relationship": "adapts"}])"),
            "sources:\n# a\n- title: \"B\"\n  authors: ['X']  # x\n  # o\n  relationship: adapts\n");
}

TEST(YamlEdit, RejectsAliasesDuplicateKeysAndANonMappingParent) {
  EXPECT_THAT(get_error_message([] { apply_edit("a: &x 1\nb: *x\n", "project.name", "\"n\""); }),
              StartsWith("yaml.alias"));
  EXPECT_THAT(get_error_message([] { apply_edit("a: 1\na: 2\n", "project.name", "\"n\""); }),
              StartsWith("yaml.duplicate_key"));
  EXPECT_THAT(get_error_message([] { apply_edit("project: [1]\n", "project.name", "\"n\""); }),
              StartsWith("yaml.not_editable"));
}

TEST(YamlEdit, AnyValueInAnyLayoutReadsBackAndNoCommentIsLost) {
  const std::vector<std::string> layouts{
      "project:\n  name: a #1\n  authors: [x,\n    y] #2\n#3\n",
      "project: {name: a, authors: ~} #1\n#2\n#3",
      "---\n#1\nproject:\n    name: >- #2\n      é #not\n\n    authors:\n    - x #3\n...\n",
      "#1\nproject: #2\nother: {} #3\n",
      "project: {} #1\n#2\n#3\n",
      "#1\n#2\n#3\nproject:\n  name: a\n  description: |\n    d",
      "project: #1\n  name: |+\n    a\n\n  x: 1 #2\n#3",
      "project:\n  name: a #1\n      #2\n  authors: b\n      #3\n",
      "project:\n  name:\n    #1\n    'a'\n  authors:\n    first: x #2\n    last: |\n      y\n#3\n"};
  const std::vector<std::string> pieces{"a",  " ",  "\n", "#", ": ", "'", "\"", "\\",   "é", "\u2028",
                                        "\t", "- ", "no", "1", "~",  "{", ",",  "\x7f", "?", "*"};
  std::mt19937 random(6);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases every time
  for (int round = 0; round < 1500; ++round) {
    std::string text;
    for (auto count = 1 + (random() % 4); count > 0; --count) text += pieces[random() % pieces.size()];
    const std::array values{
        Json(text), Json::make_array({text, "x"}),
        Json::make_array({Json::make_object({{"k", text}, {"l", Json::make_array({text})}})})};
    const Json& value = values.at(random() % values.size());
    const std::string key = std::array{"name", "authors", "license"}.at(random() % 3);
    const std::string& layout = layouts[random() % layouts.size()];
    SCOPED_TRACE(layout + key + write_json(value));
    const std::string after =
        set_yaml_field(layout, "f.yaml", "project." + key, value, registry::list_repair_fields());
    ASSERT_EQ(to_typed_json(parse_yaml(after, "f.yaml"))["project"][key], value);
    for (const auto* comment : {"#1", "#2", "#3"}) ASSERT_THAT(after, testing::HasSubstr(comment));
  }
}

TEST(RepairFields, EachProfileAllowsItsOwnFieldsAndARequestMustShowOneOrigin) {
  const auto is_allowed = [](int profile, const std::string& field, std::string_view json,
                             registry::RepairStage stage = registry::RepairStage::request) {
    return !registry::find_repair_value_error(profile, field, parse_json(json, "value"), stage);
  };
  EXPECT_TRUE(is_allowed(1, "project.name", R"("n")"));
  EXPECT_FALSE(is_allowed(4, "project.name", R"("n\n")"));
  EXPECT_FALSE(is_allowed(4, "version", R"("n")"));
  for (const int profile : {1, 2, 3, 4}) {
    EXPECT_EQ(is_allowed(profile, "project.authors", R"(["A"])"), profile >= 2);
    EXPECT_EQ(is_allowed(profile, "project.description", R"("a\nb")"), profile >= 3);
    EXPECT_EQ(
        is_allowed(
            profile, "sources",
            R"([{"title": "t", "relationship": "adapts", "contributors": [{"name": "n", "role": "r"}]}])"),
        profile == 4);
  }
  EXPECT_TRUE(
      is_allowed(2, "sources", R"([{"title": "t", "relationship": "other", "type": "original-proof"}])"));
  for (const auto* incomplete : {R"([{"title": "t"}])", R"([{"title": "t", "relationship": "background"}])",
                                 R"([{"title": "t", "relationship": "adapts", "type": "original-proof"}])"}) {
    EXPECT_FALSE(is_allowed(2, "sources", incomplete));
    EXPECT_TRUE(is_allowed(2, "sources", incomplete, registry::RepairStage::draft));
  }
  EXPECT_FALSE(is_allowed(1, "classification.arxiv", R"(["a", "b", "c"])"));
}

TEST(TextTable, EscapesFormulasAndMarkup) {
  const TextTable table{.header = {"a", "b", "c"}, .rows = {{"=1+1", "x|<b>[l](u) @me,", "-1.5"}}};
  EXPECT_EQ(table.to_csv(), "a,b,c\n'=1+1,\"x|<b>[l](u) @me,\",-1.5\n");
  EXPECT_THAT(table.to_markdown(), testing::HasSubstr(R"(| x\|\<b\>\[l\](u) \@&#8288;me, |)"));
}

}  // namespace
}  // namespace referee
