
#include "paper/extraction/standard_error_type.hpp"
#include "../support.hpp"

namespace referee {
namespace {

TEST(StandardErrorType, IsParsedOnlyIfUnambiguous) {
  for (const auto& [notes, expected_type] : std::vector<std::pair<std::string, std::string>>{
           {"Robust standard errors, clustered by school, in parentheses.", "clustered"},
           {"Cluster-robust standard errors in parentheses. * p < 0.05", "clustered"},
           {"Robust standard errors in parentheses. Standard errors are clustered by state.", "clustered"},
           {"P-values are from a wild cluster bootstrap. Clustered standard errors in parentheses.",
            "clustered"},
           {"Linear probability model. Robust standard errors in parentheses.", "robust"},
           {"Standard errors in parentheses are robust to heteroskedasticity.", "robust"},
           {"Mediation was tested by bootstrap. Robust standard errors in parentheses.", "robust"},
           {"Conley standard errors are in Appendix Table A2. Robust standard errors in parentheses.",
            "robust"},
           {"Standard errors in parentheses are bootstrapped.", "bootstrapped"},
           {"Newey and West (1987) autocorrelation robust standard errors in parentheses.", "Newey and West"},
           {"Standard errors are clustered by school and are also robust to heteroskedasticity.",
            "clustered"},
           {"Clustered standard errors in parentheses, outcome is the math test score.", "clustered"},
           {"Clustered standard errors in parentheses *** p<0.01, two-tailed tests", "clustered"},
           {"Clustered standard errors in parentheses, all models include a constant.", "clustered"},
           {"In all columns, standard errors are clustered at the same level as treatment.", "clustered"},
           {"Logit models with standard errors (clustered by firm) in parentheses.", "clustered"},
           {"Standard errors clustered by firm in parentheses and p-values in brackets.", "clustered"},
           {"Standard errors allow for clustering by village, not by household.", "clustered"},
           {"Robust standard errors in parentheses, as in Table 2.", "robust"},
           {"Robust standard errors (village clusters) in parentheses.", "clustered"},
           {"Standard errors in parentheses (cluster: village).", "clustered"},
           {"Estimates of equation (1), with standard errors clustered by village in parentheses.",
            "clustered"},
           {"Standard errors in parentheses; clustered by village.", "clustered"},
           {"Clustered SEs in parentheses.", "clustered"},
           {"Clustered standard errors in parentheses, stars are based on a wild bootstrap.", "clustered"},
           {"Robust s.e. in parentheses, since clustering is unnecessary.", "robust"},
           {"Robust standard errors in parentheses, with fixed effects for sampling clusters.", "robust"},
           {"Robust standard errors in parentheses, treatment was randomized in clusters.", "robust"},
           {"Standard errors in parentheses, estimates are robust across samples.", ""},
           {"Standard errors in parentheses, which allow for arbitrary clustering by firm.", "clustered"},
           {"Huber-White standard errors in parentheses.", "robust"},
           {"Standard errors corrected for heteroskedasticity in parentheses.", "robust"},
           {"Standard errors are robust to the presence of arbitrary heteroskedasticity.", "robust"},
           {"Robust rather than clustered standard errors in parentheses.", ""},
           {"Standard errors in parentheses.", ""},
           {"Standard errors from a cluster-randomized trial in parentheses.", ""},
           {"Unclustered standard errors in parentheses.", ""},
           {"Non-robust standard errors in parentheses.", ""},
           {"Standard errors without clustering in parentheses.", ""},
           {"Standard errors in parentheses, with cluster fixed effects.", ""},
           {"Robust regression estimates with standard errors in parentheses.", ""},
           {"Data from Conley and Udry (2010), standard errors in parentheses.", ""},
           {"With clustered standard errors, results are similar.", ""},
           {"Clustered standard errors in parentheses, except for the last outcome.", ""},
           {"Clustered standard errors in parentheses, classical ones in brackets.", ""},
           {"Standard errors in parentheses, p-values in brackets, from a wild cluster bootstrap.", ""},
           {"Standard errors in parentheses; results are robust to dropping outliers.", ""},
           {"Standard errors in parentheses, with p-values from a wild cluster bootstrap.", ""},
           {"Classical in (1), Newey-West standard errors in (2).", ""},
           {"Robust standard errors in parentheses. Column 3 clusters by state.", ""},
           {"Robust standard errors in parentheses. Conley standard errors in brackets.", ""},
           {"Standard errors are not clustered.", ""}})
    EXPECT_EQ(paper::parse_standard_error_type(notes).value_or(""), expected_type) << notes;
}

}  // namespace
}  // namespace referee
