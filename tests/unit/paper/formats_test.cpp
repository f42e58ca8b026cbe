#include "paper/formats/number_format.hpp"
#include "scan_support.hpp"

namespace referee {
namespace {

// Formats the marked tables of `source`. Cells are separated by `|` and their lines by `/`. `:2x1` is a span
// of 2 columns and 1 row, `#` starts a heading row, and `>` an indented one.
std::string format_marked_tables(std::string_view source, const std::string& file_name) {
  const paper::Paper paper = make_paper(source, file_name);
  std::string text = paper.summary.unreadable_reason.value_or("");
  for (const paper::TableLayout& table : paper.marked_tables) {
    if (!table.name.empty()) text += fmt::format("name: {}\n", table.name);
    for (const auto span : table.caption) text += fmt::format("caption: {}\n", paper[span]);
    for (const paper::LayoutRow& row : table.rows) {
      text.append(row.is_heading ? "#" : "").append(row.indent > 0 ? ">" : "");
      std::size_t column = 0;
      for (const paper::LayoutCell& cell : row.cells) {
        text.append(cell.column - std::exchange(column, cell.column), '|');
        for (const auto& line : cell.lines) text.append(&line == cell.lines.data() ? "" : "/") += paper[line];
        if (cell.column_count * cell.row_count > 1)
          text += fmt::format(":{}x{}", cell.column_count, cell.row_count);
      }
      text += '\n';
    }
    for (const auto span : table.notes) text += fmt::format("note: {}\n", paper[span]);
  }
  return text;
}

std::string get_unreadable_reason(std::string_view source, const std::string& file_name) {
  return make_paper(source, file_name).summary.unreadable_reason.value_or("");
}

std::string repeat_text(std::string_view text, std::size_t count) {
  std::string repeated;
  while (count-- > 0) repeated += text;
  return repeated;
}

TEST(LatexTable, RecordsSpansHeadingsAndIndents) {
  EXPECT_EQ(format_marked_tables(R"(\begin{tabular}{lcc}\toprule
      \multirow{2}{*}{Term} & \multicolumn{2}{c}{Wage}\\ \cmidrule(lr){2-3} & Men & Women\\ \midrule
      \quad Age & 1\,200 & $-$0.5\\
      [1em] & 1 & 2\\ \multirow{-2}{*}{Both} & 3 & 4\\ \bottomrule\end{tabular})",
                                 "t.tex"),
            "#Term:1x2|Wage:2x1\n#|Men|Women\n>Age|1200|-0.5\nBoth:1x2|1|2\n|3|4\n");
}

TEST(LatexTable, WritesASpanningCellOnceInTheText) {
  EXPECT_EQ(
      make_paper(R"(\begin{tabular}{lccc}& \multicolumn{2}{c}{Wage} & N\\ a&1&2&3\end{tabular})", "t.tex")
          .text,
      "\tWage\t\tN\na\t1\t2\t3\n\n");
}

TEST(LatexTable, ReadsStackedTextAsLinesOfOneCell) {
  EXPECT_EQ(format_marked_tables(R"(\begin{tabular}{llll} a & \makecell[c]{1\\(2)} & \shortstack{3\\(4)} &
      \begin{tabular}{@{}c@{}}5\\(6)\end{tabular} & \begin{minipage}{1cm}7\\(8)\end{minipage}\end{tabular})",
                                 "t.tex"),
            "a|1/(2)|3/(4)|5/(6)|7/(8)\n");
}

TEST(LatexTable, SeparatesANestedTableOfNumbers) {
  EXPECT_EQ(format_marked_tables(R"(\begin{tabular}{cc}\begin{tabular}{lc}a&1\\b&2\end{tabular} &
      \begin{tabular}{lc}c&3\\d&4\end{tabular}\end{tabular})",
                                 "t.tex"),
            "a|1\nb|2\nc|3\nd|4\n");
}

TEST(LatexTable, AssignsTheCaptionAndNotesOfItsFloat) {
  for (const auto* notes :
       {R"(\begin{tablenotes}\item Robust errors.\end{tablenotes})", R"(\floatfoot{Robust errors.})",
        R"(\begin{minipage}{5cm}Robust errors.\end{minipage})"})
    EXPECT_EQ(format_marked_tables(std::string(R"(\begin{table} [h]\caption{Pay}\begin{threeparttable}
        \begin{tabular}{lc}a&1\end{tabular})") +
                                       notes + R"(\end{threeparttable}\end{table} Prose.)",
                                   "t.tex"),
              "name: Table 1\ncaption: Table 1: Pay\na|1\nnote: Robust errors.\n");
}

TEST(LatexTable, NumbersTablesAsLatexDoes) {
  const std::string table = R"(\begin{table}\caption{x}\begin{tabular}{lc}a&1\end{tabular}\end{table})";
  std::string names;
  const paper::Paper paper = make_paper(
      table +
          R"(\begin{table}\begin{subtable}{1cm}\caption{y}\begin{tabular}{lc}a&1\end{tabular}\end{subtable}
      \caption{x}\end{table}\appendix\numberwithin{table}{section}\section{s})" +
          table + R"(\setcounter{table}{3}\renewcommand{\thetable}{S\Roman{table}})" + table,
      "t.tex");
  for (const auto& layout : paper.marked_tables) names += layout.name + ';';
  EXPECT_EQ(names, "Table 1;Table 2;Table A.1;Table SIV;");
}

TEST(LatexTable, DropsTheRepeatedHeadOfALongtable) {
  EXPECT_EQ(format_marked_tables(R"(\begin{longtable}{lc}\caption{Pay}\\ Term & b\\ \endfirsthead
      \caption[]{(continued)}\\ Term & b\\ \endhead \multicolumn{2}{r}{Continued}\\ \endfoot
      \multicolumn{2}{l}{Robust errors.}\\ \endlastfoot a & 1\\ \end{longtable})",
                                 "t.tex"),
            "name: Table 1\ncaption: Table 1: Pay\n#Term|b\na|1\nnote: Robust errors.\n");
}

TEST(LatexTable, AppliesTheSpansOfTabularray) {
  EXPECT_EQ(format_marked_tables(R"(\begin{tblr}{cell{1}{2}={c=2,}{halign=c}} & Wage & & \SetCell[r=2]{c} N\\
      a & 1 & 2 &\end{tblr})",
                                 "t.tex"),
            "|Wage:2x1||N:1x2\na|1|2\n");
}

TEST(LatexTable, ReadsRowsWithoutAnEnvironment) {
  EXPECT_EQ(format_marked_tables("% esttab\nAge & 0.4\\sym{**}\\\\\n & (0.1)\\\\", "t.tex"),
            "Age|0.4^**\n|(0.1)\n");
}

TEST(LatexTable, DoesNotTakeAnAmpersandInAUrlForACell) {
  EXPECT_EQ(format_marked_tables(R"(See \url{a?b=1&c=2}.\\ Next line.)", "t.tex"), "");
}

TEST(LatexTable, AddsNoNumberToACaptionThatHasOne) {
  EXPECT_EQ(format_marked_tables(R"(\begin{table}\caption{Table A2: Pay}\begin{tabular}{lc}a&1\end{tabular}
      \caption*{Note: robust.}\end{table})",
                                 "t.tex"),
            "caption: Table A2: Pay\na|1\nnote: Note: robust.\n");
}

TEST(Markdown, ReadsASuperscriptAfterAGreekLetter) {
  EXPECT_EQ(make_paper("χ^2^(1)", "p.md").text, "χ^2(1)\n");
}

TEST(LatexTable, DoesNotTakeAMatrixForATable) {
  EXPECT_EQ(format_marked_tables(R"(So $\begin{array}{cc}1&0\\0&1\end{array}$.)", "t.tex"), "");
}

TEST(LatexTable, ReportsAnImageOfATableAsAGap) {
  EXPECT_EQ(make_paper(R"(\begin{table}\caption{x}\includegraphics{t}\end{table})", "t.tex").summary.gaps,
            std::vector<std::string>{"Table 1 is an image"});
}

TEST(MarkdownTable, ReadsAPipeTableWithItsCaption) {
  EXPECT_EQ(format_marked_tables("Table: Pay\n\n| | b |\n|:--|--:|\n|&nbsp;Age|&minus;1<br>(2)|\n", "t.md"),
            "caption: Table: Pay\n#|b\n>Age|-1/(2)\n");
}

TEST(MarkdownTable, ReadsASimpleTable) {
  EXPECT_EQ(format_marked_tables("Term       b\n------ -----\nβ one   1.25\n\n: Pay\n", "t.md"),
            "caption: : Pay\n#Term|b\nβ one|1.25\n");
}

TEST(MarkdownTable, ReadsAMultilineTable) {
  EXPECT_EQ(format_marked_tables(
                "------------\nTerm   Model\n       one\n------ -----\nAge    1.2\n       (0.3)\n\n"
                "Sex    4\n------------\n",
                "t.md"),
            "#Term|Model/one\nAge|1.2/(0.3)\nSex|4\n");
}

TEST(MarkdownTable, ReadsTheSpansOfAGridTable) {
  EXPECT_EQ(
      format_marked_tables("+------+---------+\n| Term | Wage    |\n|      +----+----+\n|      | b  | SE |\n"
                           "+======+====+====+\n| Age  | 1  | 2  |\n+------+----+----+\n",
                           "t.md"),
      "#Term:1x2|Wage:2x1\n#|b|SE\nAge|1|2\n");
}

TEST(MarkdownTable, DoesNotTakeFrontMatterForATable) {
  EXPECT_EQ(format_marked_tables("---\ntitle: x\n---\n\nHeading\n-------\n\n---\n", "t.md"), "");
}

TEST(HtmlTable, ReadsSpansAndUnclosedTags) {
  for (const auto* file_name : {"t.html", "t.md"})
    EXPECT_EQ(format_marked_tables(
                  "<table><caption>Pay</caption><tfoot><tr><td>Robust.<tbody><tr><th rowspan=2>Term"
                  "<th colspan=2>Wage<tr><th>b<th>SE<tr><td style='padding-left:2em'>Age"
                  "<td>&minus;1<sup>**</sup><td>2<br>3</table>",
                  file_name),
              "caption: Pay\n#Term:1x2|Wage:2x1\n#|b|SE\n>Age|-1^**|2/3\nnote: Robust.\n");
}

TEST(Html, MapsTextToItsSourceLine) {
  const paper::Paper paper =
      make_paper("<html><style>\np {}\n</style><p\nclass=a>one\ntwo<script>3</script>", "p.html");
  EXPECT_EQ(paper.text, "one two\n\n");
  EXPECT_EQ(paper.find_source_entry(4).page_or_line, 5);
}

TEST(Html, ReportsADocumentThatCrashesTheParserAsUnread) {
  const paper::Paper paper = make_paper("<table><svg><th><title><select></table>x", "p.html");
  EXPECT_TRUE(paper.summary.unreadable_reason || paper.text.contains('x'));
}

TEST(Jats, ReadsATableWithItsLabelAndFootnotes) {
  EXPECT_EQ(format_marked_tables(
                R"(<article><body><table-wrap><label>Table 2</label><caption><title>Pay</title></caption>
      <table><tr><td>Age</td><td>1&#x2009;200<xref ref-type="table-fn">1</xref></td></tr></table><table-wrap-foot>
      <fn><label>1</label><p>Robust.</p></fn></table-wrap-foot></table-wrap></body></article>)",
                "p.nxml"),
            "name: Table 2\ncaption: Table 2: Pay\nAge|1200^1\nnote: 1 Robust.\n");
}

TEST(Jats, ReadsOneAlternativeOfAFormula) {
  EXPECT_EQ(
      make_paper(
          "<article><body><p><alternatives><tex-math>x</tex-math><mml:math><mml:msup><mml:mi>&chi;</mml:mi>"
          "<mml:mn>2</mml:mn></mml:msup></mml:math></alternatives></p></body></article>",
          "p.xml")
          .text,
      "χ^2\n\n");
}

TEST(Jats, NeverExpandsADeclaredEntity) {
  EXPECT_EQ(
      make_paper(
          R"(<!DOCTYPE article [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><article><body>&b;</body></article>)",
          "p.xml")
          .text,
      "\uFFFD");
}

TEST(RtfTable, InfersSpansFromCellEdges) {
  EXPECT_EQ(format_marked_tables(R"({\rtf1{\fonttbl{\f1\fcharset2 Symbol;}}
      {\trowd\trhdr\cellx100\cellx300\pard\intbl\cell Wage\cell\row}
      {\trowd\cellx100\cellx200\cellx300\pard\intbl\li200{\f1 b}\cell \u8722?1{\super **}\cell 2\line\'963\cell\row}
      {\trowd\cellx100\clmgf\cellx200\clmrg\cellx300\pard\intbl N\cell 9{\deleted 9}\cell\cell\row}\pard Prose\par})",
                                 "t.rtf"),
            "#|Wage:2x1\n>β|-1^**|2/–3\nN|9:2x1\n");
}

TEST(DelimitedTable, ReadsTheFormulaCellsOfEsttab) {
  EXPECT_EQ(format_marked_tables("=\"Pay\"\n=\"\",=\"(1)\"\n=\"N\",=\"1,200\"\n=\"* p<0.05, ** p<0.01\"\n",
                                 "t.csv"),
            "caption: Pay\n|(1)\nN|1,200\nnote: * p<0.05, ** p<0.01\n");
}

TEST(DelimitedTable, DoesNotSplitAtDecimalCommas) {
  EXPECT_EQ(format_marked_tables("Age;0,5\nSex;1,5\n", "t.csv"), "Age|0,5\nSex|1,5\n");
}

TEST(DelimitedTable, StartsAnotherTableAtANumberedTitle) {
  EXPECT_EQ(format_marked_tables("Table 1\na\t1\n\nTable 2\nb\t2\n", "t.xls"),
            "caption: Table 1\na|1\ncaption: Table 2\nb|2\n");
}

TEST(NumberFormat, DisplaysANumberAsExcelDoes) {
  for (const auto& [value, code, expected] :
       std::initializer_list<std::array<std::string_view, 3>>{{"0.10000000000000001", "", "0.1"},
                                                              {"2.675", "0.00", "2.68"},
                                                              {"-0.001", "0.00", "0.00"},
                                                              {"0.996", ".00", "1.00"},
                                                              {"0.25", "#.000", ".250"},
                                                              {"1234567.5", "#,##0", "1,234,568"},
                                                              {"0.125", "0.0%", "12.5%"},
                                                              {"0.00009996", "0.00E+00", "1.00E-04"},
                                                              {"1.5", "0.0##", "1.5"},
                                                              {"-0.5", R"(0.00"**")", "-0.50**"},
                                                              {"-0.5", R"(\(0.00\);\(0.00\))", "(0.50)"},
                                                              {"-0.5", "0.0;[Red]0.0", "-0.5"},
                                                              {"12345", "0.0,", "12.3"},
                                                              {"45000", "d/m/yy", "2023-03-15"},
                                                              {"0.75", "# ?/?", "0.75"}})
    EXPECT_EQ(paper::apply_number_format(value, code), expected) << code;
}

TEST(PaperEncoding, ConvertsFromTheDeclaredEncoding) {
  EXPECT_EQ(trim(make_paper("\\usepackage[latin1]{inputenc}caf\xE9", "p.tex").text), "café");
  EXPECT_EQ(trim(make_paper("<meta charset=iso-8859-1>1\x96"
                            "2",
                            "p.html")
                     .text),
            "1–2");
  EXPECT_EQ(trim(make_paper("<?xml version='1.0' encoding='ISO-8859-2'?><article><body>\xB3</body></article>",
                            "p.xml")
                     .text),
            "ł");
}

TEST(PaperFormat, RejectsWhatItCannotRead) {
  EXPECT_TRUE(get_unreadable_reason("text", "p.typ").contains("does not read .typ"));
  EXPECT_TRUE(get_unreadable_reason("<TEI>text</TEI>", "p.xml").contains("root element `TEI`"));
  EXPECT_TRUE(get_unreadable_reason(std::string_view("a\0b", 3), "p.csv").contains("binary data"));
}

TEST(PaperFormat, LimitsNestingDepth) {
  EXPECT_TRUE(get_unreadable_reason(repeat_text("\\begin{tabular}{l}", 30), "p.tex").contains("nested"));
  EXPECT_TRUE(get_unreadable_reason(repeat_text("<div>", 500), "p.html").contains("nested"));
  EXPECT_TRUE(get_unreadable_reason("{\\rtf1" + repeat_text("{", 2000), "p.rtf").contains("nested"));
}

TEST(PaperFormat, LimitsTheAreaOfTables) {
  EXPECT_TRUE(get_unreadable_reason(repeat_text(",", 3000) + "1\n" + repeat_text("1\n", 1000), "p.csv")
                  .contains("more than 1000000 cells"));
}

TEST(PaperFormat, ClipsASpanAtTheEdgesOfTheTable) {
  EXPECT_EQ(
      format_marked_tables("<table><tr><td>a<td>1<tr><td>b<td colspan=99999999 rowspan=99999999>2", "p.html"),
      "a|1\nb|2\n");
}

}  // namespace
}  // namespace referee
