// What is extracted from the running text of a paper.
#pragma once

#include "paper/extraction/prose_numbers.hpp"

namespace referee::paper {

struct SentenceResult {
  Statistic statistic;
  TextSpan sentence;
  // That its numbers belong together, or what one of them is, was guessed. So it is never inconsistent.
  bool is_tentative = false;
};

// A number that is part of a result or has a statistical name.
struct StatisticNumber {
  ProseNumber number;
  bool is_threshold = false;  // a significance level, which is not a result
};

// Assembles one result from views into the paper's text.
class ResultBuilder {
 public:
  ResultBuilder(const Paper& paper, CommaRole comma_role) : paper_(paper), comma_role_(comma_role) {}

  // Records that `printed` has `role` in the result, and returns it normalized.
  std::string add_number(std::string_view printed, std::string_view role, std::string_view relation = "=");
  // Sets the result's location to `span`, with the percent sign and the closing brackets that complete it.
  void set_location(TextSpan span);

  SentenceResult result;
  std::vector<StatisticNumber> numbers;

 private:
  const Paper& paper_;
  CommaRole comma_role_;
};

// Returns the inventory's view of `printed`, a part of `paper.text`.
ProseNumber locate_number(const Paper& paper, std::string_view printed, std::string_view relation,
                          CommaRole comma_role);

struct SentenceScan {
  std::vector<SentenceResult> results;
  std::vector<StatisticNumber> numbers;

  void add_result(ResultBuilder builder);
};

}  // namespace referee::paper
