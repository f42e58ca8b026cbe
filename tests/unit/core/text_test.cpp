
#include "core/base/text.hpp"
#include "../support.hpp"
#include "core/base/instant.hpp"
#include "core/base/unicode.hpp"
#include "core/html/html.hpp"
#include "core/tree/inventory.hpp"

namespace referee {
namespace {

TEST(Paths, StayInsideTheirDirectory) {
  EXPECT_EQ(normalize_relative_path("./data//a/../x.csv"), RelativePath("data/x.csv"));
  EXPECT_EQ(normalize_relative_path("data\\x.csv"), RelativePath("data/x.csv"));
  for (const auto* path : {"", ".", "..", "a/../../b", "/etc/x", "~/x", "C:\\x"})
    EXPECT_FALSE(normalize_relative_path(path)) << path;
}

TEST(Paths, SortSegmentBySegment) {
  EXPECT_TRUE(is_path_less("a/z.txt", "a-b.txt"));
  EXPECT_TRUE(is_path_less("a-b.txt", "a.txt"));
  EXPECT_TRUE(is_path_less("z", "é"));
}

TEST(Instant, ParsesOnlyValidTimestamps) {
  EXPECT_EQ(Instant::parse("1970-01-02T00:00:01Z"), Instant::from_unix_seconds(86'401));
  EXPECT_TRUE(Instant::parse("2028-02-29T00:00:00.050Z"));
  for (const auto* text : {"2027-02-29T00:00:00Z", "2027-01-01T00:00:00", "2027-1-1T00:00:00Z"})
    EXPECT_FALSE(Instant::parse(text)) << text;
}

TEST(Text, RoundTripsQuotedCommands) {
  const std::vector<std::string> words{"plain", "", "two words", "it's", R"("$HOME"\)"};
  EXPECT_EQ(split_command(quote_command(words)), words);
  EXPECT_THAT(split_command(R"(a\ b "c\"d\e")"), ElementsAre("a b", "c\"d\\e"));
}

TEST(Text, EscapesTerminalControlCharacters) {
  EXPECT_EQ(escape_control_characters("a\x1b[2J\nb\xff"), "a\\u001b[2J\\nb\xEF\xBF\xBD");
}

TEST(Html, EscapesEveryArgumentExceptHtml) {
  EXPECT_EQ(Html("<p title=\"{}\">{}{}</p>", "\"'&", Html("<b>{}</b>", "<i>{}"), 2).str(),
            "<p title=\"&quot;&#39;&amp;\"><b>&lt;i&gt;{}</b>2</p>");
}

}  // namespace
}  // namespace referee
