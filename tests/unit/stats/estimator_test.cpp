// The statistics library without any claim. Reference values are from R's lm(), glm() and sandwich.
#include <cmath>

#include "../support.hpp"
#include "data/formats/formats.hpp"
#include "languages/r_formula/parsed_model.hpp"
#include "stats/design/design.hpp"
#include "stats/design/frame_builder.hpp"
#include "stats/estimators/glm_family.hpp"
#include "stats/estimators/registry.hpp"
#include "stats/influence/influence.hpp"
#include "stats/numeric/linear_algebra.hpp"

namespace referee::stats {
namespace {

using HcType = HcCovariance::Type;

data::Table make_example_table() {
  std::string csv = "y,x,z,g,h\n";
  for (int i = 0; i < 40; ++i)
    csv += fmt::format("{},{},{},{},{}\n", (i * 7 % 11) + (i * i * 3 % 13) + (i / 10), i * 7 % 11, i * i % 5,
                       i % 6, i / 10);
  return data::read_table(data::DataFile::make_in_memory("d.csv", csv), {{"y", "x", "z", "g", "h"}});
}

struct ExampleFit {
  ExampleFit(const Estimator& estimator, const languages::ModelText& text)
      : parsed(text),
        spec(parsed.make_spec()),
        frame(parsed.build_frames(table).at(0)),
        model(estimator, frame, spec) {}

  data::Table table = make_example_table();
  languages::ParsedModel parsed;
  ModelSpec spec;
  ModelFrame frame;
  FittedModel model;
};

// `expected` has the variance of x, the covariance of x and z, and that of the intercept and z.
void expect_covariance(FittedModel& model, const CovarianceSpec& spec, std::array<double, 3> expected,
                       double tolerance = 1e-10) {
  const Matrix covariance = model.get_sandwich().compute_covariance(spec);
  EXPECT_NEAR(covariance[1][1], expected[0], tolerance);
  EXPECT_NEAR(covariance[1][2], expected[1], tolerance);
  EXPECT_NEAR(covariance[2][1], expected[1], tolerance);
  EXPECT_NEAR(covariance[0][2], expected[2], tolerance);
  EXPECT_NEAR(get_value(model.estimate_term(1, {spec}).std_error).value_or(NAN), std::sqrt(covariance[1][1]),
              1e-10);
}

// Least squares as a new estimator would supply it: coefficients, bread and scores, and no closed form.
FitResult fit_normal_equations(const ModelFrame& frame, const ModelSpec& spec) {
  const Design design(frame, spec, spec.regressors);
  const BlockedColumns columns = design.make_columns(frame.select_numeric_response());
  const std::size_t width = design.columns.size();
  Matrix gram(width + 1, width + 1);
  columns.for_each_block(0, frame.size(), [&](std::size_t /*first*/, std::size_t size, Matrix& block) {
    add_gram(block, size, width + 1, gram);
  });
  const Matrix bread = invert_positive_definite(gram, width);
  std::vector<double> coefficients(width);
  for (std::size_t j = 0; j < width; ++j) coefficients[j] = compute_dot(bread[j], gram[width], width);
  const auto fill_scores = [=](std::size_t first, std::size_t size, Matrix& scores) {
    Matrix block = Matrix::make_block(width + 1);
    columns.fill_block(first, size, block);
    for (std::size_t j = 0; j < width; ++j) add_scaled(block[width], -coefficients[j], block[j], size);
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t i = 0; i < size; ++i) scores[j][i] = block[j][i] * block[width][i];
    }
  };
  return {.names = design.list_names(),
          .coefficients = coefficients,
          .rank = width,
          .bread = bread,
          .scores = BlockedColumns{frame.size(), width, fill_scores}};
}

const Estimator kNormalEquations{
    .name = "normal-equations", .validate = require_response, .fit = fit_normal_equations};

Estimator make_cloglog_estimator() {
  return make_glm_estimator(
      "cloglog", {.compute_derivatives =
                      [](double outcome, double predictor) {
                        const double hazard = std::exp(predictor);
                        const double ratio = hazard / std::expm1(hazard);
                        return RowDerivatives{
                            (outcome * ratio) - ((1 - outcome) * hazard),
                            (outcome * ratio * (hazard + ratio - 1)) + ((1 - outcome) * hazard),
                            hazard * ratio};
                      },
                  .compute_log_likelihood =
                      [](double outcome, double predictor) {
                        const double hazard = std::exp(predictor);
                        return (outcome * std::log(-std::expm1(-hazard))) - ((1 - outcome) * hazard);
                      },
                  .compute_start = [](double outcome, double /*weight*/) { return outcome - 1; },
                  .max_outcome = 1,
                  .has_canonical_link = false});
}

TEST(Covariance, RobustMatricesMatchSandwichWithOrWithoutALinearFit) {
  for (const Estimator* estimator : {&get_estimator("ols"), &kNormalEquations}) {
    SCOPED_TRACE(estimator->name);
    ExampleFit fit(*estimator, {.formula = "y ~ x + z", .cluster = "g"});
    expect_covariance(fit.model, HcCovariance{HcType::hc0},
                      {0.0453594767147, 0.0450846323041, -0.6148743770775});
    expect_covariance(fit.model, HcCovariance{HcType::hc1},
                      {0.0490372721240, 0.0487401430314, -0.6647290563000});
    expect_covariance(fit.model, ClusterCovariance{}, {0.0552886711646, 0.0744373966222, -0.9241675406288});
    expect_covariance(fit.model, HacCovariance{3}, {0.0463019175943, 0.0525696690541, -0.6857430681986});
    ExampleFit two_way(*estimator, {.formula = "y ~ x + z", .cluster = "g + h"});
    expect_covariance(two_way.model, ClusterCovariance{.uses_min_cluster_count = false},
                      {0.0247306832425, 0.0217343328435, -0.4473791531738});
  }
}

TEST(Covariance, ClassicalAndLeverageAdjustedMatricesMatchR) {
  ExampleFit fit(get_estimator("ols"), {"y ~ x + z"});
  expect_covariance(fit.model, ClassicalCovariance{},
                    {0.05061453869617, 0.00768256390924, -0.41289261856921});
  expect_covariance(fit.model, HcCovariance{HcType::hc3},
                    {0.0562025602841, 0.0577284027696, -0.7537072813212});
}

TEST(Covariance, IsUnchangedByARefitInHigherPrecision) {
  ExampleFit fit(get_estimator("ols"), {"y ~ x + z"});
  fit.model.refine();
  expect_covariance(fit.model, HcCovariance{HcType::hc3},
                    {0.0562025602841, 0.0577284027696, -0.7537072813212});
}

TEST(Covariance, IsNanOnlyForCoefficientsThatAreNotEstimable) {
  ExampleFit fit(get_estimator("ols"), {"y ~ x + z + I(2 * z)"});
  const Matrix covariance = fit.model.get_sandwich().compute_covariance(HcCovariance{});
  EXPECT_NEAR(covariance[1][1], 0.0490372721240, 1e-10);
  EXPECT_TRUE(std::isnan(covariance[1][2]) && std::isnan(covariance[3][3]));
}

TEST(Covariance, RejectsASpecThatTheFitCannotSupport) {
  ExampleFit fit(kNormalEquations, {"y ~ x + z"});
  EXPECT_THAT(get_error_message([&] { fit.model.estimate_term(1, {HcCovariance{HcType::hc3}}); }),
              StartsWith("model.unsupported: HC3 is not supported for a method that has no leverages"));
  EXPECT_THAT(get_error_message([&] { fit.model.estimate_term(1, {ClusterCovariance{}}); }),
              HasSubstr("one or two variables, not 0"));
}

TEST(FitResult, LogLikelihoodsAndAncillaryParametersMatchR) {
  const ExampleFit ols(get_estimator("ols"), {"y ~ x + z"});
  EXPECT_NEAR(*ols.model.get_fit().log_likelihood, -115.9153947814, 1e-9);
  EXPECT_NEAR(*ols.model.get_fit().ancillary_parameters.at("sigma"), 4.562757278213, 1e-10);
  const ExampleFit poisson(get_estimator("poisson"), {"y ~ x + z"});
  EXPECT_NEAR(*poisson.model.get_fit().log_likelihood, -121.898145124, 1e-8);
}

TEST(NewEstimator, AGlmFamilyNeedsOnlyItsRowLikelihood) {
  const Estimator cloglog = make_cloglog_estimator();
  ExampleFit fit(cloglog, {"I(y > 12) ~ x + z"});
  EXPECT_NEAR(fit.model.get_fit().coefficients[1], 0.183507432708, 1e-7);
  expect_covariance(fit.model, ClassicalCovariance{},
                    {0.006272833684524, -0.000743855769333, -0.034305345255661}, 1e-8);
  expect_covariance(fit.model, HcCovariance{}, {0.00606267500313, 0.00128596559611, -0.04394179024955}, 1e-8);
}

// Returns the results of leaving out each row and each cluster, for the coefficient of x.
std::pair<LeaveOneOutResult, LeaveClusterOutResult> measure_influence(const Estimator& estimator,
                                                                      double max_relative_shift) {
  ExampleFit fit(estimator, {.formula = "y ~ x + z", .cluster = "g"});
  const InferenceOptions options{.covariance = HcCovariance{}, .test = {.family = Distribution::Family::t}};
  const TermResult result = fit.model.test_term(1, options);
  const Refitter refitter(fit.model, 1, options, result, {0.05, max_relative_shift});
  const LeaveOneOutResult rows = leave_one_out(refitter);
  return {rows, leave_clusters_out(refitter, rows.effects)};
}

TEST(NewEstimator, GetsInfluenceByRefittingThatAgreesWithTheClosedForm) {
  const auto [rows, clusters] = measure_influence(kNormalEquations, 0.05);
  const auto [expected_rows, expected_clusters] = measure_influence(get_estimator("ols"), 0.05);
  EXPECT_TRUE(rows.is_exhaustive);
  EXPECT_EQ(rows.refit_count, 40U);
  EXPECT_LT(expected_rows.refit_count, 40U);
  EXPECT_THAT(rows.effects.estimate_shifts,
              testing::Pointwise(testing::DoubleNear(1e-10), expected_rows.effects.estimate_shifts));
  const auto get_index = [](const OverturningRefit& row) { return row.index; };
  ASSERT_TRUE(expected_rows.overturning);
  EXPECT_EQ(rows.overturning.transform(get_index), expected_rows.overturning.transform(get_index));
  EXPECT_NEAR(clusters.min_estimate.value_or(NAN), expected_clusters.min_estimate.value_or(0), 1e-10);
}

TEST(ModelSpec, CanBeFittedWithoutAFormula) {
  const data::Table table = make_example_table();
  ModelFrameBuilder builder(table);
  ModelData columns{.responses = {builder.add_column(table.columns.at(0), "y")},
                    .variables = {builder.add_column(table.columns.at(1), "x"),
                                  builder.add_column(table.columns.at(2), "z")}};
  const auto frames = builder.build_frames(std::move(columns), std::nullopt);
  const ModelSpec spec{.responses = {"y"}, .variables = {"x", "z"}, .regressors = {{0}, {1}}};
  FittedModel model(get_estimator("ols"), frames.at(0), spec);
  model.refine();
  EXPECT_THAT(model.get_fit().names, ElementsAre("(Intercept)", "x", "z"));
  expect_covariance(model, ClassicalCovariance{}, {0.05061453869617, 0.00768256390924, -0.41289261856921});
}

}  // namespace
}  // namespace referee::stats
