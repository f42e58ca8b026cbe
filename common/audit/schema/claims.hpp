// The parsed form of claims.yaml: what a paper printed, and how to recompute it.
#pragma once

#include "paper/document/field.hpp"

namespace referee::audit {

enum class Vcov : std::uint8_t { iid, hc0, hc1, hc2, hc3, hc4, cluster };
REFEREE_ENUM(Vcov, "iid", "HC0", "HC1", "HC2", "HC3", "HC4", "cluster")

// A claim's choices among the conventions in which programs differ. docs/statistics.md describes each.
struct Conventions {
  enum class Distribution : std::uint8_t { method_default, t, normal };
  enum class Tail : std::uint8_t { both, greater, less };
  enum class Divisor : std::uint8_t { unbiased, n };
  enum class Information : std::uint8_t { expected, observed };
  enum class Dispersion : std::uint8_t { fixed, estimated };
  enum class SmallSample : std::uint8_t { full, simple, separate, dummies };
  enum class Interval : std::uint8_t { wald, profile };
  enum class Transform : std::uint8_t { none, exp };

  Distribution distribution = Distribution::method_default;
  Tail alternative = Tail::both;
  Divisor divisor = Divisor::unbiased;
  Information information = Information::expected;
  Dispersion dispersion = Dispersion::fixed;
  SmallSample small_sample = SmallSample::full;
  Interval interval = Interval::wald;
  Transform transform = Transform::none;
  double scale = 1;
  double level = 0.95;
  std::vector<double> legend;  // the p-value threshold of each successive star
  REFEREE_RECORD(JsonField("distribution", distribution), JsonField("alternative", alternative),
                 JsonField("divisor", divisor), JsonField("information", information),
                 JsonField("dispersion", dispersion), JsonField("small_sample", small_sample),
                 JsonField("interval", interval), JsonField("transform", transform),
                 JsonField("scale", scale), JsonField("level", level), JsonField("legend", legend))
  bool operator==(const Conventions&) const = default;

  // Returns the non-default conventions by key, with values as in claims.yaml.
  [[nodiscard]] std::map<std::string, std::string> list_non_default() const;
};
REFEREE_ENUM(Conventions::Distribution, "usual", "t", "normal")
REFEREE_ENUM(Conventions::Tail, "two-sided", "greater", "less")
REFEREE_ENUM(Conventions::Divisor, "unbiased", "n")
REFEREE_ENUM(Conventions::Information, "expected", "observed")
REFEREE_ENUM(Conventions::Dispersion, "fixed", "estimated")
REFEREE_ENUM(Conventions::SmallSample, "full", "simple", "separate", "dummies")
REFEREE_ENUM(Conventions::Interval, "wald", "profile")
REFEREE_ENUM(Conventions::Transform, "none", "exp")

// Everything that determines a fit. Claims with equal models share one fit.
struct Model {
  RelativePath data;
  std::string method;
  std::string formula;
  std::optional<std::string> variant;
  std::optional<std::string> subset;
  std::optional<std::string> weights;
  std::optional<std::string> cluster;
  std::optional<std::string> by;
  std::optional<std::string> table;  // a sheet, or an object in an R file
  bool rejects_missing = false;
  bool prints_artifact = false;         // the run must print this fit as a machine-readable result
  std::optional<std::string> encoding;  // of the data file, as an iconv name
  REFEREE_RECORD(JsonField("data", data), JsonField("method", method), JsonField("formula", formula),
                 JsonField("variant", variant), JsonField("subset", subset), JsonField("weights", weights),
                 JsonField("cluster", cluster), JsonField("by", by), JsonField("table", table),
                 JsonField("rejects_missing", rejects_missing), JsonField("prints_artifact", prints_artifact),
                 JsonField("encoding", encoding))
};

struct Claim {
  std::string id;
  std::optional<std::size_t> line;  // in the claims file
  std::optional<std::string> location;
  std::optional<std::string> quote;
  Model model;
  std::optional<std::string> term;
  Vcov vcov = Vcov::iid;
  paper::Rounding rounding = paper::Rounding::nearest;
  Conventions conventions;
  std::map<std::string, std::string> reported;  // by field name, as typed
  REFEREE_RECORD(JsonField("id", id), JsonField("line", line), JsonField("where", location),
                 JsonField("quote", quote), JsonField("model", model), JsonField("term", term),
                 JsonField("vcov", vcov), JsonField("rounding", rounding),
                 JsonField("conventions", conventions), JsonField("reported", reported))
};

struct Command {
  std::vector<std::string> command;
  std::optional<RelativePath> cwd;
  std::vector<std::vector<std::string>> later_steps;  // further commands, in order
  REFEREE_RECORD(JsonField("command", command), JsonField("cwd", cwd), JsonField("then", later_steps))
  bool operator==(const Command&) const = default;

  [[nodiscard]] std::vector<std::vector<std::string>> list_steps() const;
  // Returns the steps as one shell command line, quoted and joined by `&&`.
  [[nodiscard]] std::string to_shell_command() const;
};

struct Claims {
  static constexpr std::string_view kFile = "claims.json";

  std::string title;
  std::optional<paper::Document> declared_in;
  std::optional<paper::Document> paper;
  std::optional<Command> run;
  std::vector<Claim> claims;
  std::optional<bool> is_outdated;  // the claims file was inferred from another version of the paper
  REFEREE_RECORD(JsonField("title", title), JsonField("declared_in", declared_in), JsonField("paper", paper),
                 JsonField("run", run), JsonField("claims", claims), JsonField("outdated", is_outdated))
};

}  // namespace referee::audit
