// An Influence predicts the effect of each deletion, exactly or within bounds. Only the rows for which that
// leaves the outcome undecided are refitted.
#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "stats/influence/influence.hpp"
#include "stats/influence/row_influence.hpp"

namespace referee::stats {
namespace {

constexpr std::size_t kMaxRankedRows = 20;

struct RefitCandidate {
  // In the order of refitting. The row has no reliable prediction, is predicted to overturn the result, might
  // do so within its bounds, or is only among the most influential.
  enum class Reason : std::uint8_t { unpredictable, likely, possible, influential };

  Reason reason;
  double priority;  // the highest is first
  std::uint32_t index;

  bool operator<(const RefitCandidate& other) const {
    return std::tuple(reason, other.priority, index) < std::tuple(other.reason, priority, other.index);
  }
};

struct RowShift {
  double shift;
  std::size_t index;
};

struct Screening {
  std::vector<RefitCandidate> candidates;
  std::vector<RefitCandidate> influential;  // a heap, with the lowest priority on top
  std::optional<RowShift> lowest;
  std::optional<RowShift> highest;
  std::size_t undefined_count = 0;

  void extend_range(RowShift row) {
    if (!lowest || row.shift < lowest->shift) lowest = row;
    if (!highest || row.shift > highest->shift) highest = row;
  }
};

class LeaveOneOutSearch {
  using Reason = RefitCandidate::Reason;

 public:
  explicit LeaveOneOutSearch(const Refitter& refitter)
      : refitter_(refitter),
        row_count_(refitter.model.frame.size()),
        influence_(compute_row_influence(refitter.model, refitter.term_index, refitter.options,
                                         refitter.full_result)) {
    const auto compute_threshold = [&](double df) {
      Distribution distribution = refitter.full_result.distribution;
      distribution.df = df;
      return refitter.compute_threshold(distribution);
    };
    if (refitter.is_tested)
      std::tie(min_threshold_, max_threshold_) =
          std::minmax({compute_threshold(influence_.min_df), compute_threshold(influence_.max_df)});
    if (influence_.has_exact_shifts && influence_.has_guaranteed_bounds) return;
    refits_all_rows_ = refitter.count_affordable_refits(kExhaustiveWork) >= row_count_;
    ranked_count_ = refits_all_rows_
                        ? row_count_
                        : std::min(kMaxRankedRows, refitter.count_affordable_refits(kRoutineWork));
  }

  LeaveOneOutResult run() && {
    screen_rows();
    result_.is_exhaustive =
        influence_.has_guaranteed_bounds || influence_.needs_all_refits || refits_all_rows_;
    std::vector<RefitCandidate> queue = std::move(screening_.candidates);
    const std::size_t limit = std::max<std::size_t>(refitter_.count_affordable_refits(kDecisiveWork), 5);
    if (queue.size() > limit) {
      std::ranges::nth_element(queue, queue.begin() + static_cast<std::ptrdiff_t>(limit), std::less());
      queue.resize(limit);
      result_.is_exhaustive = false;
    } else {
      // All of them can be refitted, so their order depends only on how far they move the result.
      for (RefitCandidate& candidate : queue) candidate.reason = std::min(candidate.reason, Reason::likely);
    }
    queue.append_range(screening_.influential);
    std::ranges::sort(queue, std::less());
    refit_candidates(queue);
    if (!influence_.has_exact_shifts) {
      screening_.lowest = screening_.highest = std::nullopt;
      for (std::size_t index = 0; index < row_count_; ++index) {
        const double shift = result_.effects.estimate_shifts[index];
        if (!std::isnan(shift)) screening_.extend_range({shift, index});
      }
    }
    result_.undefined_count = screening_.undefined_count;
    if (screening_.lowest && screening_.highest && refitter_.full_result.estimate) {
      result_.lowest = {refitter_.estimate + screening_.lowest->shift, screening_.lowest->index};
      result_.highest = {refitter_.estimate + screening_.highest->shift, screening_.highest->index};
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] double orient(double statistic) const {
    return orient_statistic(statistic, refitter_.full_result.distribution, refitter_.options.test.tail);
  }

  [[nodiscard]] std::optional<Reason> find_refit_reason(const Deletion& row) const {
    if (row.needs_refit || influence_.needs_all_refits) return Reason::unpredictable;
    if (!refitter_.is_tested) return std::nullopt;
    const double first = is_two_sided_ ? std::abs(row.first_bound) : direction_ * row.first_bound;
    const double second = is_two_sided_ ? std::abs(row.second_bound) : direction_ * row.second_bound;
    // These comparisons are false for a bound that is NaN, which leaves the outcome undecided.
    const bool retains_significance =
        refitter_.is_significant
            ? first > max_threshold_ * (1 + 1e-9) && second > max_threshold_ * (1 + 1e-9) &&
                  row.first_bound * row.second_bound > 0
            : first < min_threshold_ * (1 - 1e-9) && second < min_threshold_ * (1 - 1e-9);
    if (retains_significance &&
        !refitter_.exceeds_max_shift(row.shift * (influence_.has_exact_shifts ? 1 + 1e-9 : 3)))
      return std::nullopt;
    const bool is_likely = refitter_.exceeds_max_shift(row.shift) ||
                           (orient(row.statistic) > max_threshold_) != refitter_.is_significant;
    return is_likely ? Reason::likely : Reason::possible;
  }

  void screen_row(const Deletion& row, std::uint32_t index, Screening& screening) const {
    if (row.reduces_rank) ++screening.undefined_count;
    if (!row.reduces_rank && !row.needs_refit) screening.extend_range({row.shift, index});
    const double statistic_change =
        std::isfinite(row.statistic) ? std::abs(row.statistic - refitter_.statistic) : 0;
    if (const auto reason = find_refit_reason(row)) {
      screening.candidates.push_back(
          {*reason, *reason == Reason::possible || row.shift == 0 ? statistic_change : std::abs(row.shift),
           index});
    } else if (ranked_count_ > 0 && (screening.influential.size() < ranked_count_ ||
                                     statistic_change > screening.influential.front().priority)) {
      push_influential({Reason::influential, statistic_change, index}, screening.influential);
    }
  }

  void push_influential(RefitCandidate candidate, std::vector<RefitCandidate>& heap) const {
    heap.push_back(candidate);
    std::ranges::push_heap(heap, std::less());
    if (heap.size() <= ranked_count_) return;
    std::ranges::pop_heap(heap, std::less());
    heap.pop_back();
  }

  Screening screen_chunk(std::size_t begin, std::size_t end, RowEffects& effects) const {
    Screening screening;
    std::array<Deletion, kBlockRows> rows;
    for (std::size_t first = begin; first < end; first += kBlockRows) {
      const std::size_t size = std::min(kBlockRows, end - first);
      influence_.fill_block(first, std::span(rows).first(size));
      for (std::size_t i = 0; i < size; ++i) {
        const Deletion& row = rows[i];
        effects.estimate_shifts[first + i] = row.reduces_rank ? data::kMissing : row.shift;
        effects.statistic_shifts[first + i] =
            row.needs_refit || std::isnan(row.shift) || !std::isfinite(row.statistic)
                ? 0
                : row.statistic - refitter_.statistic;
        if (!std::isnan(row.shift)) screen_row(row, static_cast<std::uint32_t>(first + i), screening);
      }
    }
    return screening;
  }

  void screen_rows() {
    result_.effects = {data::Numbers(row_count_), data::Numbers(row_count_)};
    const RowPartition partition(row_count_, 60);
    std::vector<Screening> chunks(partition.count_chunks());
    partition.for_each_chunk([&](std::size_t chunk_index, std::size_t begin, std::size_t end) {
      chunks[chunk_index] = screen_chunk(begin, end, result_.effects);
    });
    for (const Screening& chunk : chunks) {
      screening_.candidates.append_range(chunk.candidates);
      for (const RefitCandidate& candidate : chunk.influential)
        push_influential(candidate, screening_.influential);
      for (const auto& extreme : {chunk.lowest, chunk.highest}) {
        if (extreme) screening_.extend_range(*extreme);
      }
      screening_.undefined_count += chunk.undefined_count;
    }
  }

  void record_refit(const RefitCandidate& candidate, const Refit& refit) {
    const double shift = refit.estimate.value_or(refitter_.estimate) - refitter_.estimate;
    const bool is_undefined = !refit.is_estimable || refit.rank < refitter_.full_result.rank;
    const bool was_unpredictable = candidate.reason == Reason::unpredictable;
    double& stored_shift = result_.effects.estimate_shifts[candidate.index];
    if (is_undefined && !std::isnan(stored_shift)) ++screening_.undefined_count;
    stored_shift = is_undefined ? data::kMissing : shift;
    if (influence_.needs_all_refits && refit.statistic && std::isfinite(*refit.statistic))
      result_.effects.statistic_shifts[candidate.index] = *refit.statistic - refitter_.statistic;
    if (!is_undefined && was_unpredictable) screening_.extend_range({shift, candidate.index});
    const auto kind = refitter_.classify_refit(refit);
    if (!kind) return;
    is_decided_ = is_decided_ || !was_unpredictable || !refit.is_estimable;
    const double distance = refit.is_estimable ? std::abs(shift) : std::numeric_limits<double>::infinity();
    if (distance <= max_overturning_distance_) return;
    max_overturning_distance_ = distance;
    result_.overturning = {*kind, candidate.index, refit};
  }

  void refit_candidates(std::span<const RefitCandidate> queue) {
    const std::size_t max_batch_size =
        std::max<std::size_t>(refitter_.count_affordable_refits(kRoutineWork), 1);
    for (std::size_t batch_size = 1; !queue.empty(); batch_size = std::min(2 * batch_size, max_batch_size)) {
      if (is_decided_ && queue.front().reason != Reason::unpredictable && !refits_all_rows_) break;
      const auto batch = queue.first(std::min(batch_size, queue.size()));
      queue = queue.subspan(batch.size());
      const auto refits =
          refitter_.run_refits(batch.size(), [&](std::size_t i) { return std::vector{batch[i].index}; });
      result_.refit_count += batch.size();
      for (const auto& [candidate, refit] : std::views::zip(batch, refits)) record_refit(candidate, refit);
    }
  }

  const Refitter& refitter_;
  std::size_t row_count_;
  Influence influence_;
  bool is_two_sided_ = orient(-1) > 0 && orient(1) > 0;
  double direction_ = orient(1);
  double min_threshold_ = 0;
  double max_threshold_ = 0;
  bool refits_all_rows_ = false;
  std::size_t ranked_count_ = 0;
  Screening screening_;
  LeaveOneOutResult result_;
  bool is_decided_ = false;  // no predictable row that is still queued can move the estimate farther
  double max_overturning_distance_ = -1;
};

}  // namespace

LeaveOneOutResult leave_one_out(const Refitter& refitter) { return LeaveOneOutSearch(refitter).run(); }

}  // namespace referee::stats
