"""Captures the tests, correlations and linregress() of scipy.stats."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from referee_hooks.capture import (
    add_hook,
    create_model_directory,
    get_row_count,
    np,
    to_json_numbers,
    write_error_set,
    write_model,
)
from referee_hooks.results import make_value_key, reserve_result, write_result

if TYPE_CHECKING:
    from referee_hooks.capture import Arguments, Columns

MAX_CONTINGENCY_TABLE_COUNT = 1_000_000
# ComputedTable's names for the statistics of the methods that referee can recompute.
STATISTIC_NAMES = {"anova": "F", "chi-square": "chi2", "correlation": "t", "ols": "t", "t-test": "t"}
# By function: the test's title, and the name of its statistic.
OTHER_TESTS = {
    "bartlett": ("Bartlett test", "chi2"),
    "binomtest": ("Exact binomial test", "estimate"),
    "brunnermunzel": ("Brunner-Munzel test", "statistic"),
    "chisquare": ("Chi-squared test for given probabilities", "chi2"),
    "fisher_exact": ("Fisher's Exact Test", "odds_ratio"),
    "friedmanchisquare": ("Friedman rank sum test", "chi2"),
    "kendalltau": ("Kendall's rank correlation tau", "tau"),
    "kruskal": ("Kruskal-Wallis rank sum test", "chi2"),
    "ks_2samp": ("Two-sample Kolmogorov-Smirnov test", "statistic"),
    "kstest": ("Kolmogorov-Smirnov test", "statistic"),
    "levene": ("Levene's test", "F"),
    "mannwhitneyu": ("Mann-Whitney U test", "statistic"),
    "normaltest": ("D'Agostino-Pearson normality test", "chi2"),
    "pointbiserialr": ("Point-biserial correlation", "r"),
    "ranksums": ("Wilcoxon rank sum test", "z"),
    "shapiro": ("Shapiro-Wilk normality test", "statistic"),
    "ttest_ind_from_stats": ("Two Sample t-test", "t"),
    "wilcoxon": ("Wilcoxon signed rank test", "statistic"),
}


def list_samples(arguments: Arguments) -> list[Any]:
    """Return the first two arguments, whose parameter names differ between the functions."""
    return list(arguments.values())[:2]


def to_arrays(samples: list[Any]) -> list[Any]:
    return [np.asarray(sample, float) for sample in samples]


def remove_missing(values: Any) -> Any:
    return values[~np.isnan(values)]


def stack_groups(groups: list[Any]) -> Columns:
    group_indexes = np.repeat(range(len(groups)), [len(group) for group in groups])
    return {"value": np.concatenate(groups), "group": group_indexes}


def compute_welch_df(groups: list[Any]) -> Any:
    variances = [group.var(ddof=1) / len(group) for group in groups]
    denominator = sum(variance**2 / (len(group) - 1) for variance, group in zip(variances, groups))
    return sum(variances) ** 2 / denominator


def make_model(function_name: str, samples: list[Any], method: str, **fields: Any) -> dict[str, Any]:
    """Return the record of a test with one term. A sample has a variable name if it is a pandas Series."""
    variables = [str(sample.name) for sample in samples if getattr(sample, "name", None) is not None]
    return {
        "terms": [method],
        "call": f"{function_name}({', '.join(variables)})",
        "library": "scipy",
        "variables": variables,
        "method": method,
        **fields,
    }


def write_test_result(values: dict[str, Any], description: dict[str, Any]) -> None:
    outcome = description["outcome"]
    if reserve_result([outcome]):
        description.update(
            {"class": "test", "is_fit": True, "fit_key": make_value_key(list(values.values()))}
        )
        write_result("test", [outcome], {name: [value] for name, value in values.items()}, description)


def write_test(
    model: dict[str, Any], columns: Columns, estimate: Any = None, extras: Any = (), **values: Any
) -> None:
    """Write `model` and its statistics `values`, unless the test was applied along an axis of a matrix.

    `extras` are further values for its result, by name.
    """
    if next(iter(columns.values())).ndim != 1:
        return
    model = {**model, "estimate": to_json_numbers([estimate]), "n": get_row_count(columns)}
    directory = create_model_directory()
    if directory is not None:
        write_model(directory, model, columns)
        write_error_set(directory, model["call"].partition("(")[0], **values)
    method, variant = model["method"], model.get("variant") or ""
    names = {
        "statistic": STATISTIC_NAMES[method],
        "estimate": {"pearson": "r", "spearman": "rho"}.get(variant),
    }
    all_values = {"estimate": estimate, **values, **dict(extras)}
    write_test_result(
        {names.get(name) or name: value for name, value in all_values.items() if value is not None},
        {
            "name": model["call"],
            "estimator": f"{variant} {method}".strip(),
            "outcome": " and ".join(dict.fromkeys(model["variables"])),
            "statistics": {"n": model["n"]},
            "directory": directory,
        },
    )


def describe_groups(first: Any, second: Any) -> dict[str, Any]:
    """Return the means, standard deviations and Cohen's d of two samples."""
    variances = [first.var(ddof=1), second.var(ddof=1)]
    pooled_variance = np.average(variances, weights=[len(first) - 1, len(second) - 1])
    return {
        "mean_1": first.mean(),
        "mean_2": second.mean(),
        "sd_1": np.sqrt(variances[0]),
        "sd_2": np.sqrt(variances[1]),
        "d": (first.mean() - second.mean()) / np.sqrt(pooled_variance),
    }


def capture_other_test(function_name: str, result: Any, arguments: Arguments) -> None:
    title, statistic_name = OTHER_TESTS[function_name]
    statistic, p = (result.k / result.n, result.pvalue) if function_name == "binomtest" else result[:2]
    if np.ndim(statistic) != 0:
        return
    samples = arguments.get("samples", list_samples(arguments))
    names = [sample.name for sample in samples if isinstance(getattr(sample, "name", None), str)]
    values = {statistic_name: statistic, "p": p}
    if function_name in ("bartlett", "friedmanchisquare", "kruskal") and "samples" in arguments:
        values["df"] = len(samples) - 1
    outcome = " and ".join(dict.fromkeys(names))
    write_test_result(values, {"name": function_name, "estimator": title, "outcome": outcome})


def capture_independent_t_test(result: Any, arguments: Arguments) -> None:
    samples = list_samples(arguments)
    groups = [remove_missing(array) for array in to_arrays(samples)]
    columns = stack_groups(groups)
    if arguments.get("equal_var", True):
        variant, df = "pooled", get_row_count(columns) - len(groups)
    else:
        variant, df = "welch", compute_welch_df(groups)
    model = make_model("ttest_ind", samples, "t-test", variant=variant, formula="value ~ group")
    extras = describe_groups(*groups)
    write_test(
        model, columns, extras["mean_1"] - extras["mean_2"], extras, statistic=result[0], p=result[1], df=df
    )


def capture_difference_t_test(function_name: str, result: Any, arguments: Arguments) -> None:
    """The second argument is the paired sample or the hypothesized mean."""
    samples = list_samples(arguments)
    minuend, subtrahend = to_arrays(samples)
    differences = remove_missing(minuend - subtrahend)
    model = make_model(function_name, samples, "t-test", formula="~ value")
    df = len(differences) - 1
    extras = {"d": differences.mean() / differences.std(ddof=1)}
    columns = {"value": differences}
    write_test(model, columns, differences.mean(), extras, statistic=result[0], p=result[1], df=df)


def capture_one_way_anova(result: Any, arguments: Arguments) -> None:
    samples = list(next(iter(arguments.values())))
    groups = [remove_missing(array) for array in to_arrays(samples)]
    columns = stack_groups(groups)
    model = make_model("f_oneway", samples, "anova", formula="value ~ factor(group)", terms=["factor(group)"])
    residual_df = get_row_count(columns) - len(groups)
    write_test(model, columns, statistic=result[0], p=result[1], df=len(groups) - 1, df2=residual_df)


def capture_chi_square_test(result: Any, arguments: Arguments) -> None:
    samples = list_samples(arguments)[:1]
    counts = np.asarray(samples[0], float)
    if counts.sum() > MAX_CONTINGENCY_TABLE_COUNT:
        return
    columns = {
        name: np.repeat(indexes.ravel(), counts.astype(int).ravel())
        for name, indexes in zip(("a", "b"), np.indices(counts.shape))
    }
    df = result[2]
    variant = "yates" if arguments.get("correction", True) and df == 1 else "plain"
    model = make_model("chi2_contingency", samples, "chi-square", variant=variant, formula="~ a + b")
    write_test(model, columns, statistic=result[0], p=result[1], df=df)


def capture_simple_regression(result: Any, arguments: Arguments) -> None:
    samples = list_samples(arguments)
    x, y = to_arrays(samples)
    model = make_model("linregress", samples, "ols", formula="y ~ x", terms=["x"])
    model["variables"].reverse()  # The response comes first.
    slope, intercept, r, p, std_error = result
    extras = {"intercept": intercept, "r": r, "r_squared": r * r}
    columns = {"y": y, "x": x}
    statistic = slope / std_error
    write_test(model, columns, slope, extras, std_error=std_error, statistic=statistic, p=p, df=len(x) - 2)


def capture_correlation(variant: str, result: Any, arguments: Arguments) -> None:
    samples = list_samples(arguments)
    x, y = to_arrays(samples)
    is_complete = ~np.isnan(x + y)
    columns = {"x": x[is_complete], "y": y[is_complete]}
    model = make_model(f"{variant}r", samples, "correlation", variant=variant, formula="~ x + y")
    write_test(model, columns, result[0], p=result[1], df=is_complete.sum() - 2)


add_hook("scipy.stats", "ttest_ind", capture_independent_t_test)
add_hook("scipy.stats", "ttest_rel", partial(capture_difference_t_test, "ttest_rel"))
add_hook("scipy.stats", "ttest_1samp", partial(capture_difference_t_test, "ttest_1samp"))
add_hook("scipy.stats", "f_oneway", capture_one_way_anova)
add_hook("scipy.stats", "chi2_contingency", capture_chi_square_test)
add_hook("scipy.stats", "linregress", capture_simple_regression)
add_hook("scipy.stats", "pearsonr", partial(capture_correlation, "pearson"))
add_hook("scipy.stats", "spearmanr", partial(capture_correlation, "spearman"))
for name in OTHER_TESTS:
    add_hook("scipy.stats", name, partial(capture_other_test, name))
