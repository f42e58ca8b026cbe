// The built-in LaTeX commands and environments by category, as policies/latex.json lists them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/json/record.hpp"

namespace referee::paper {

struct LatexVocabulary {
  std::map<std::string, std::string> symbols;      // the text that each command outputs
  std::map<std::string, int> dropped_arguments;    // how many arguments of a command or environment to skip
  std::map<std::string, int> dropped_after_first;  // how many to skip after reading the first
  std::vector<std::string> references, headings, inputs, definitions, switch_setters, choices, tables, floats,
      verbatim, unprinted, line_breaks, dimension_setters;
  REFEREE_RECORD(JsonField("symbols", symbols), JsonField("dropped_arguments", dropped_arguments),
                 JsonField("dropped_after_first", dropped_after_first), JsonField("references", references),
                 JsonField("headings", headings), JsonField("inputs", inputs),
                 JsonField("definitions", definitions), JsonField("switch_setters", switch_setters),
                 JsonField("choices", choices), JsonField("tables", tables), JsonField("floats", floats),
                 JsonField("verbatim", verbatim), JsonField("unprinted", unprinted),
                 JsonField("line_breaks", line_breaks), JsonField("dimension_setters", dimension_setters))
};

// Loads the policy file on the first call.
const LatexVocabulary& get_latex_vocabulary();

}  // namespace referee::paper
