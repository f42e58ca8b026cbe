#include "llm/providers/catalogue.hpp"

#include "core/fs/file.hpp"

namespace referee::llm {

TokenCounts& TokenCounts::operator+=(const TokenCounts& other) {
  input += other.input;
  cached_input += other.cached_input;
  cache_write += other.cache_write;
  output += other.output;
  reasoning_output += other.reasoning_output;
  return *this;
}

double Price::compute_request_usd(const TokenCounts& tokens) const {
  const auto compute_usd = [](std::int64_t count, double usd_per_million) {
    return static_cast<double>(count) * usd_per_million / 1e6;
  };
  const LongContextPricing factors =
      is_long_context(tokens) ? long_context.value_or(LongContextPricing{}) : LongContextPricing{};
  const double input_usd = compute_usd(tokens.input - tokens.cached_input - tokens.cache_write, input) +
                           compute_usd(tokens.cached_input, cached_input) +
                           compute_usd(tokens.cache_write, cache_write);
  return (factors.input_factor * input_usd) + (factors.output_factor * compute_usd(tokens.output, output));
}

const Price& Provider::get_price(const std::string& model) const {
  const auto entry = prices.find(model);
  return entry == prices.end() ? fallback_price : entry->second;
}

const ModelCatalogue& get_model_catalogue() {
  static const Path path = get_product_root() / "policies/models.json";
  static const auto catalogue =
      parse_record<ModelCatalogue>(read_file(path, kMaxDocumentBytes), path.native());
  return catalogue;
}

}  // namespace referee::llm
