// The numbers of one result or phrase of the paper's prose, and their comparison with one computed record.
#pragma once

#include "audit/alignment/align_table.hpp"

namespace referee::audit::alignment {

struct SentenceNumber {
  MatrixEntry entry;  // `origin` is the inventory index
  Quantity quantity = Quantity::unknown;
};

struct Sentence {
  std::vector<SentenceNumber> numbers;
  const paper::Statistic* result = nullptr;  // null for adjacent numbers that form no result
  Label text;
};

// Groups `numbers`, inventory indexes in text order, by result, and the others by adjacency.
std::vector<Sentence> list_sentences(const PaperNumbers& paper, std::span<const std::size_t> numbers);

// A value of a record: either an entry of a computed matrix or a regenerated cell of the paper.
struct RecordField {
  Quantity quantity = Quantity::unknown;
  Value value;
  const Matrix* matrix = nullptr;
  const MatrixEntry* entry = nullptr;
  const AlignmentDecision* cell = nullptr;
};

// Values that belong together: a term of a model, a test, or a row or column of a table.
struct Record {
  std::vector<RecordField> fields;
  const Label* label = nullptr;
  const Label* outcome = nullptr;
  double selection_cost = 0;  // the evidence that choosing this record from its kind costs
  bool is_test = false;
  bool is_identified = false;  // by the sentence's estimate as the only such cell, or as the only such test
};

struct FieldMatch {
  const RecordField* field = nullptr;  // null if the record has no counterpart
  ValueMatch match;
};

struct RecordMatch {
  std::vector<FieldMatch> fields;  // by number of the sentence; they point into the record
  double digits = 0;               // the evidence of the agreements and labels, less the selection cost
  double trailing_digits = 0;      // of the numbers that differ
  std::size_t agreeing_count = 0;
  std::size_t mismatch_count = 0;
  bool has_agreeing_inference = false;  // a standard error, statistic, exact p-value or limit agrees
};

RecordMatch match_record(const Sentence& sentence, const Record& record);

// Returns the decisions that `match` establishes.
std::vector<IndexedDecision> decide_sentence(const Sentence& sentence, const Record& record,
                                             const RecordMatch& match, const ComputedIndex& index);

}  // namespace referee::audit::alignment
