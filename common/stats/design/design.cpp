#include "stats/design/design.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace referee::stats {
namespace {

class TermEncoder {
 public:
  TermEncoder(const ModelFrame& frame, const ModelSpec& spec, std::span<const Term> terms, Coding coding)
      : frame_(frame), spec_(spec), terms_(terms), coding_(coding), needs_constant_(!spec.has_constant()) {}

  void append_columns(std::vector<DesignColumn>& columns) {
    if (spec_.has_intercept && spec_.absorbed_effects.empty())
      columns.push_back({.name = std::string(kIntercept)});
    for (std::size_t term_index = 0; term_index < terms_.size(); ++term_index) {
      std::vector<DesignColumn> products{{.term_index = term_index}};
      for (const std::size_t variable : terms_[term_index])
        products = multiply_by_variable(products, variable, term_index);
      columns.append_range(products);
      if (columns.size() > kMaxModelColumns) throw make_too_many_columns_error();
    }
  }

 private:
  // A factor omits its reference level if the term without that factor is already in the model.
  bool omits_reference_level(std::size_t variable, std::size_t term_index) {
    if (std::exchange(needs_constant_, false)) return false;
    Term margin = terms_[term_index];
    std::erase(margin, variable);
    return margin.empty() || std::ranges::any_of(terms_.first(term_index), [&](const Term& earlier) {
             return std::ranges::includes(earlier, margin);
           });
  }

  std::vector<DesignColumn> multiply_by_variable(const std::vector<DesignColumn>& left, std::size_t variable,
                                                 std::size_t term_index) {
    const data::Column& column = frame_.data->variables[variable];
    const std::string& name = spec_.variables[variable];
    std::vector<DesignColumn> products;
    const auto add_products = [&](const std::string& label, const DesignColumn::Component& component) {
      for (DesignColumn product : left) {
        product.name += (product.components.empty() ? "" : ":") + label;
        product.components.push_back(component);
        products.push_back(std::move(product));
      }
      if (products.size() > kMaxModelColumns) throw make_too_many_columns_error();
    };
    if (column.kind == data::Column::Kind::number) {
      add_products(column.higher_degrees.empty() ? name : name + "1", {column.values.get(), variable});
      for (std::size_t i = 0; i < column.higher_degrees.size(); ++i)
        add_products(name + std::to_string(i + 2), {column.higher_degrees[i].get()});
      return products;
    }
    const auto& codes = (*frame_.levels)[variable];
    const bool omits_reference = omits_reference_level(variable, term_index);
    const Contrast contrast = spec_.contrasts.contains(variable)
                                  ? spec_.contrasts.at(variable)
                                  : Contrast{.sums_to_zero = coding_.sums_to_zero};
    const std::size_t reference = codes[std::min(contrast.reference_index, codes.size() - 1)];
    const auto negative_level =
        omits_reference && contrast.sums_to_zero ? std::optional<double>(reference) : std::nullopt;
    for (std::size_t number = 0; const std::size_t code : codes) {
      if (omits_reference && code == reference) continue;
      add_products(name + (omits_reference && contrast.is_numbered     ? std::to_string(++number)
                           : column.kind == data::Column::Kind::factor ? column.levels[code]
                           : code == 0                                 ? "FALSE"
                                                                       : "TRUE"),
                   {.values = column.values.get(), .level = code, .negative_level = negative_level});
    }
    return products;
  }

  const ModelFrame& frame_;
  const ModelSpec& spec_;
  std::span<const Term> terms_;
  Coding coding_;
  bool needs_constant_;  // without an intercept, the first factor retains every level
};

void fill_design_column(const ModelFrame& frame, const DesignColumn& column, std::size_t first,
                        std::span<double> target) {
  std::span<const DesignColumn::Component> components = column.components;
  if (components.empty() || components.front().level) {
    std::ranges::fill(target, 1.0);
  } else {
    const double* values = components.front().values->data();
    if (frame.uses_all_rows) std::copy_n(values + first, target.size(), target.data());
    for (std::size_t i = 0; i < target.size() && !frame.uses_all_rows; ++i)
      target[i] = values[frame.rows[first + i]];
    components = components.subspan(1);
  }
  for (const DesignColumn::Component component : components) {
    if (frame.uses_all_rows) {
      for (std::size_t i = 0; i < target.size(); ++i) target[i] *= component.get_value(first + i);
    } else {
      for (std::size_t i = 0; i < target.size(); ++i) target[i] *= component.get_value(frame.rows[first + i]);
    }
  }
}

}  // namespace

Design::Design(const ModelFrame& frame, const ModelSpec& spec, std::span<const Term> terms, Coding coding)
    : frame_(&frame) {
  if (coding.expands_fixed_effects) expand_fixed_effects();
  TermEncoder(frame, spec, terms, coding).append_columns(columns);
  std::erase_if(columns,
                [&](const DesignColumn& column) { return spec.dropped_columns.contains(column.name); });
}

void Design::expand_fixed_effects() {
  for (const auto& groups : frame_->data->absorbed_effects) {
    const auto& codes = effect_codes_.emplace_back(
        std::make_shared<const data::Numbers>(groups->codes.begin(), groups->codes.end()));
    std::set<double> present_codes;
    for (std::size_t i = 0; i < frame_->size() && present_codes.size() <= kMaxModelColumns; ++i)
      present_codes.insert((*codes)[frame_->get_table_row(i)]);
    if (effect_codes_.size() > 1) present_codes.erase(present_codes.begin());
    for (const double code : present_codes)
      columns.push_back({.components = {{.values = codes.get(), .level = code}}});
    if (columns.size() > kMaxModelColumns) throw make_too_many_columns_error();
  }
}

std::vector<std::string> Design::list_names() const {
  return columns | std::views::transform(&DesignColumn::name) | std::ranges::to<std::vector>();
}

BlockedColumns Design::make_columns(data::SharedNumbers response) const {
  const auto design = std::make_shared<const Design>(*this);
  const auto describe_column = [design](std::size_t index) {
    return index < design->columns.size() ? "`" + design->columns[index].name + "`" : "the outcome";
  };
  const auto fill_block = [design, response = std::move(response)](std::size_t first, std::size_t size,
                                                                   Matrix& block) {
    const std::size_t column_count = design->columns.size();
    for (std::size_t j = 0; j < column_count; ++j)
      fill_design_column(*design->frame_, design->columns[j], first, {block[j], size});
    std::copy_n(&(*response)[first], size, block[column_count]);
  };
  return {.row_count = frame_->size(),
          .column_count = columns.size() + 1,
          .fill_block = fill_block,
          .describe_column = describe_column};
}

data::SharedNumbers Design::compute_column(std::size_t column_index) const {
  data::Numbers values(frame_->size());
  fill_design_column(*frame_, columns[column_index], 0, values);
  return std::make_shared<const data::Numbers>(std::move(values));
}

}  // namespace referee::stats
