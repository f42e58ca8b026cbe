// Converts the output of the judge to diagnostics. The judge, policies/lean/Referee.lean, replays the
// Solution through the kernel and compares it with the Challenge.
#pragma once

#include "proof/project/proof_report.hpp"

namespace referee::proof {

struct Judgement {
  std::vector<std::string> axioms;  // the axioms that the targets depend on, sorted
  ProofDiagnostics diagnostics;     // has `proof.unjudged` if the judge did not finish
};

// Each line of `judge_output` is a JSON array [kind, declaration, detail, evidence], and the last has the
// kind "done". Malformed or truncated output gives a diagnostic and does not throw.
Judgement parse_judgement(std::string_view judge_output, const Comparator& comparator);

}  // namespace referee::proof
