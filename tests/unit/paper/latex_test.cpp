
#include "scan_support.hpp"

namespace referee {
namespace {

TEST(Latex, ExpandsRecursiveMacrosAndInputsOnce) {
  expect_scan_results(
      {{R"(\def\n{t(28) = 2.20, p = .036. \n\n}\n)", "t 28 2.20 .036 +"},
       {R"(\def\a{2\b\b}\def\b{\a\a}t(28) = \a.20, p = .036)", "t 28 2.20 .036 +"},
       {R"(\def\b#1{#1}\def\c{\b{2.20}}t(\b{\b{28}}) = \b{\c}, p = .036)", "t 28 2.20 .036 +"}},
      "paper.tex");
  paper::Paper paper = paper::read_paper("paper.tex", "\\input{part}", [](const std::string& /*path*/) {
    return "t(28) = 2.20, p = .036. \\input{part}";
  });
  EXPECT_EQ(paper::scan_paper(paper).results.size(), 1);
}

TEST(Latex, ExpandsALetAliasWithItsArguments) {
  expect_scan_results(
      {{R"(\def\df#1{(#1)}\let\old\df\def\df#1{t\old{#1}}\df{28} = 2.20, p = .036)", "t 28 2.20 .036 +"},
       {R"(\let\old = \emph\renewcommand\emph[1]{\old{#1(28)}}\emph{t} = 2.20, p = .036)",
        "t 28 2.20 .036 +"},
       {R"(\let\mark\label\def\gap{\hspace}t(28) = 2.20\mark{7}, p = .036\gap{9pt})", "t 28 2.20 .036 +"}},
      "paper.tex");
}

TEST(Latex, ExtractsTheNumberThatLatexWouldTypeset) {
  for (
      const std::string_view source :
      {R"(\newcommand\x{2.20}\providecommand\x{9.10}@\x)",
       R"({\providecommand\x{9.10}}\providecommand\x{2.20}@\x)",
       R"(\def\x#1{\ifmmode#1\else$#1$\fi}@\x{2.20})",
       R"(@\texorpdfstring{2.20}{2.20})",
       R"(\newif\ifdraft @\ifdraft 9.10\else 2.20\fi)",
       R"(\newif\ifdraft\drafttrue{\draftfalse}@\ifdraft{2.20}\else 9.10\fi)",
       R"(\def\blind{0}@\if1\blind 9.10\fi\if0\blind 2.20\fi)",
       R"(\def\blind{0}@\ifnum\blind>0 9.10\else 2.20\fi)",
       R"(\iffalse\newif\ifown\ifthenelse {a}{b}{c}\ifdefempty\x{}{}\fi @2.20)",
       R"(\iffalse\ifunheard of\fi @2.20)",
       R"(\newif\iflong\ifx\iflong\undefined\fi{\global\longtrue}@\iflong 2.20\else 9.10\fi)",
       R"(\expandafter\let\csname ifown\endcsname\iffalse @\unless\ifown 2.20\else 9.10\fi)",
       R"(\newif\ifa\newif\ifb\newif\ifc\setboolean{a}{true}\booltrue{b}\csname ctrue\endcsname @\ifa 2\fi\ifb .2\fi\ifc 0\fi)",
       R"(\newboolean{a}\newtoggle{b}\toggletrue{b}@\ifthenelse{\boolean{a}}{9}{2}\iftoggle{b}{.20}{.10})",
       R"(\NewDocumentCommand\x{O{2} m}{#1.#2}@\x{20})",
       R"(\documentclass{article}\def\x{9.10}\AfterPreamble{\def\x{2.20}}\begin{document}{\def\x{8}}@\x)",
       R"(\def\x{9.10}{\global\long\def\x{2.20}}@\x)",
       R"(\def\x{9.10}\ifundef\y{}{}\ifunheard\loop\ifnum\n<2 \repeat\def\x{2.20}@\x)",
       R"(\def\x#1{\ifx\relax#1\relax 2\else 9\fi}@\x{}.20)",
       R"(\def\x{2.20}@\ifdefined\x\x\else 9.10\fi)",
       "@\\iffalse\\ifx ab 1\\else 2\\fi % \\fi\n\\ifthenelse{a}{b}{c}9\\fi 2.20",
       R"(\def\x{2.20}{\def\x{9.10}}\begin{center}\renewcommand\x{8}\end{center}@\x)",
       R"(\def\x{9.10}\begingroup\def\x{8}\global\def\x{2.20}\endgroup @\x)",
       R"(\def\x{9.10}\AtBeginDocument{\def\x{2.20}}@\x)",
       R"(\def\x{2.2}\edef\x{\x0}\edef\y{\x}\def\x{9.10}@\y)",
       R"(\def\x{2.20}\edef\x{\x{}}\edef\y{\x{}}@\y)",
       R"(\def\x{1}\edef\y{\x}@\ifx\x\y 2.20\else 9.10\fi)",
       R"(\def\both#1#2{#1.#2}\def\half{\both{2}}\def\same{\half}@\same{20})",
       R"(\newcommand{\x} [2] [2] {#1.#2}@\x{20})",
       R"(\newenvironment{value}[1]{#1.}{0}@\begin{value}{2}2\end{value})"}) {
    EXPECT_EQ(scan_to_string(replace_all(source, "@", " t(28) = ") + ", p = .036", "paper.tex"),
              "t 28 2.20 .036 +")
        << source;
  }
  expect_scan_results(
      {{R"(\def\x{2.20}So\footnote{t(28) = \x, p = .036}\def\x{9.10} it is.)", "t 28 2.20 .036 +"},
       {R"(\newenvironment{wide}{\begin{tabular}{llll}}{\end{tabular}}
                    \begin{wide}& b & SE & t\\ A & 0.105 & 0.100 & 1.050\end{wide})",
        "coefficient 0.105 0.100 1.050 +"},
       {R"(\newenvironment{wide}{\tabular}{\endtabular}
                    \begin{wide}{llll}& b & SE & t\\ A & 0.105 & 0.100 & 1.050\end{wide})",
        "coefficient 0.105 0.100 1.050 +"}},
      "paper.tex");
  paper::Paper paper = paper::read_paper(
      "paper.tex", R"(\let\old\input\renewcommand\input[1]{\old{parts/#1}}\input{a})",
      [](const std::string& path) { return path == "parts/a.tex" ? "t(28) = 2.20, p = .036" : ""; });
  EXPECT_EQ(paper::scan_paper(paper).results.size(), 1);
}

TEST(Latex, SelectsTheTrueBranchIfTheFileExists) {
  for (const auto* command : {R"(\IfFileExists{a}{\input{a}})", R"(\InputIfFileExists{a}{})"}) {
    paper::Paper paper =
        paper::read_paper("paper.tex", std::string(command) + R"({\def\x{9.10}}t(28) = \x, p = .036)",
                          [](const std::string& /*path*/) { return R"(\def\x{2.20})"; });
    EXPECT_TRUE(paper.text.contains("t(28) = 2.20,")) << paper.text;
  }
}

TEST(Latex, ExtractsNoNumberFromAnUnresolvedConditional) {
  for (const std::string_view source : {R"(@\ifpdf 9.10\else 2.20\fi)", R"(@\iftoggle{a}{9.10}{2.20})",
                                        R"(\def\x{1}\def\y{11}\edef\z{\x\x}@\ifx\y\z 2.20\else 9.10\fi)",
                                        R"(\newif\ifa\ifpdf\atrue\fi @\ifa 9.10\else 2.20\fi)",
                                        R"(\ifpdf\def\x{2.20}\else\def\x{9.10}\fi @\x)"})
    EXPECT_EQ(scan_to_string(replace_all(source, "@", " t(28) = ") + ", p = .036", "paper.tex"), "p .036 ?")
        << source;
}

TEST(Latex, LimitsMacroExpansionInProportionToTheSourceSize) {
  const std::string twenty_fold = R"(\def\x#1{#1#1#1#1#1#1#1#1#1#1#1#1#1#1#1#1#1#1#1#1})";
  const std::string to_six_megabytes =
      twenty_fold + R"(\x{\x{\x{\x{Forty bytes of text, and then some more.}}}})";
  EXPECT_TRUE(make_paper(to_six_megabytes, "paper.tex")
                  .summary.unreadable_reason.value_or("")
                  .contains("50 times its size"));
  EXPECT_FALSE(
      make_paper(to_six_megabytes + std::string(200'000, 'a'), "paper.tex").summary.unreadable_reason);
  // Otherwise each formula of a Markdown file would have the work limit of an entire paper.
  EXPECT_TRUE(make_paper("$" + twenty_fold + R"(\x{\x{\x{abc}}}$)", "paper.md").summary.unreadable_reason);
}

}  // namespace
}  // namespace referee
