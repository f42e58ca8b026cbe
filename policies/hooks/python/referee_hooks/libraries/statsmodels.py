"""Captures statsmodels' models, and the covariance matrices, marginal effects and tests computed for them."""

from __future__ import annotations

import copy
import re
from functools import partial
from typing import TYPE_CHECKING, Any

from referee_hooks.capture import (
    INTERCEPT,
    ModuleProxy,
    add_hook,
    create_model_directory,
    format_terms,
    get_call_site,
    np,
    split_columns,
    to_json_numbers,
    write_error_set,
    write_model,
)
from referee_hooks.results import (
    collect_attributes,
    describe_outcome,
    make_value_key,
    reserve_result,
    write_data_frame,
    write_result,
)

if TYPE_CHECKING:
    from referee_hooks.capture import Arguments, Columns

METHODS_BY_CLASS = {
    "OLS": "ols",
    "WLS": "ols",
    "IV2SLS": "iv",
    "Logit": "logit",
    "Probit": "probit",
    "Poisson": "poisson",
}
METHODS_BY_FAMILY_AND_LINK = {
    "Binomial logit": "logit",
    "Binomial probit": "probit",
    "Poisson log": "poisson",
    "Gaussian identity": "ols",
}
CLOSED_FORM_CLASSES = ("OLS", "WLS", "IV2SLS")
CONVERGENCE_TOLERANCE = 1e-8

# The estimators that referee cannot refit.
ESTIMATORS_BY_CLASS = {
    "GLM": "glm",
    "GLS": "gls",
    "MixedLM": "mixed",
    "MNLogit": "multinomial_logit",
    "NegativeBinomial": "negative_binomial",
    "NegativeBinomialP": "negative_binomial",
    "PHReg": "cox",
    "QuantReg": "quantile",
}
# ComputedModel's names for the attributes of results.
LIKELIHOOD_ATTRIBUTES = {"log_likelihood": "llf", "aic": "aic", "bic": "bic"}
LINEAR_ATTRIBUTES = {
    "r_squared": "rsquared",
    "adj_r_squared": "rsquared_adj",
    "f": "fvalue",
    "f_df": "df_model",
}
GLM_ATTRIBUTES = {"log_likelihood": "llf", "aic": "aic", "bic": "bic_llf", "deviance": "deviance"}
MAX_DATA_COLUMN_COUNT = 300

scipy_special = ModuleProxy("scipy.special")
# By the bytes of the estimates, which are the same for each covariance type. None for a dropped model.
model_directories: dict[bytes, str | None] = {}


def find_method(model: Any) -> str | None:
    """Return referee's name for the estimator of `model`, or None if referee cannot fit it."""
    if type(model).__name__ != "GLM":
        return METHODS_BY_CLASS.get(type(model).__name__)
    family, link = type(model.family).__name__, type(model.family.link).__name__
    return METHODS_BY_FAMILY_AND_LINK.get(f"{family} {link.lower()}")


def get_weights(model: Any) -> Any:
    if type(model).__name__ == "WLS":
        return getattr(model, "weights", 1)
    return getattr(model, "iweights", 1) * getattr(model, "n_trials", 1)


def get_offset(model: Any) -> Any:
    """Return the sum of the offset and the exposure, which statsmodels stores as a logarithm."""
    parts = (getattr(model, name, None) for name in ("offset", "exposure"))
    return sum(np.asarray(part) for part in parts if part is not None)


def split_instruments(instruments: Any, regressors: Columns) -> Columns:
    """Return the columns of `instruments`. A column that equals a regressor takes that regressor's name."""
    names = []
    for index, column in enumerate(np.asarray(instruments).T):
        equal_names = (name for name, regressor in regressors.items() if np.array_equal(regressor, column))
        names.append(next(equal_names, f"(z{index})"))
    return split_columns(names, instruments)


def get_formula(model: Any) -> str:
    return str(
        getattr(model, "formula", None) or f"{model.endog_names} ~ {' + '.join(model.exog_names or [])}"
    )


def write_regression(result: Any) -> str | None:
    """Store the design matrix instead of the formula, so that referee can refit any contrast or spline."""
    directory = create_model_directory()
    if directory is None:
        return None
    model = result.model
    class_name = type(model).__name__
    regressors = split_columns(model.exog_names, model.exog)
    formula = get_formula(model)
    record: dict[str, Any] = {
        "call": f"{class_name}({formula})",
        "library": "statsmodels",
        "method": find_method(model) if len(regressors) == len(result.params) else None,
        "formula": f"`(outcome)` ~ {format_terms(regressors)}",
        "variables": re.findall(r"(?<![\w.])[^\W\d]\w*\b(?![.(])", formula),
        "terms": list(regressors),
        "estimate": to_json_numbers(result.params)[: len(regressors)],
        "n": len(model.endog),
        "tolerance": None if class_name in CLOSED_FORM_CLASSES else CONVERGENCE_TOLERANCE,
    }
    columns = {"(outcome)": model.endog, **regressors}
    if np.any((offset := get_offset(model)) != 0):
        columns["(offset)"] = offset
        record["formula"] += " + offset(`(offset)`)"
    if np.any((weights := get_weights(model)) != 1):
        columns["(weights)"] = weights * np.ones(len(model.endog))
        record["weights"] = "`(weights)`"
    if class_name == "IV2SLS":
        instruments = split_instruments(model.instrument, regressors)
        columns.update(instruments)
        record["formula"] += f" | {format_terms(instruments)}"
    columns.pop(INTERCEPT, None)
    write_model(directory, record, columns if record["method"] else {}, model.data.row_labels)
    return directory


def copy_result(result: Any) -> Any:
    """Return a shallow copy of `result`, so that reading a statistic does not cache it in the original."""
    duplicate = copy.copy(getattr(result, "_results", result))
    duplicate._cache = dict(getattr(duplicate, "_cache", {}))
    return duplicate


def compute_pseudo_r_squared(log_likelihood: float, outcomes: Any) -> dict[str, Any]:
    """Return the measures for a binary outcome. The result's own `prsquared` would fit another model."""
    share, row_count = outcomes.mean(), len(outcomes)
    null_log_likelihood = row_count * (share * np.log(share) + (1 - share) * np.log(1 - share))
    cox_snell = 1 - np.exp(2 * (null_log_likelihood - log_likelihood) / row_count)
    return {
        "null_log_likelihood": null_log_likelihood,
        "chi2": 2 * (log_likelihood - null_log_likelihood),
        "pseudo_r_squared": 1 - log_likelihood / null_log_likelihood,
        "pseudo_r_squared_cox_snell": cox_snell,
        "pseudo_r_squared_nagelkerke": cox_snell / (1 - np.exp(2 * null_log_likelihood / row_count)),
    }


def collect_statistics(result: Any, estimator: str) -> dict[str, Any]:
    model = result.model
    statistics = {"n": len(model.endog), **describe_outcome(model.endog)}
    if estimator == "mixed":
        variances = {"group": np.asarray(result.cov_re)[0, 0], "residual": result.scale}
        for name, variance in variances.items():
            statistics.update({f"var_{name}": variance, f"sd_{name}": np.sqrt(variance)})
        return {**statistics, "n_groups": model.n_groups, **collect_attributes(result, LIKELIHOOD_ATTRIBUTES)}
    statistics.update(collect_attributes(result, {"df_residual": "df_resid"}))
    if estimator == "quantile":
        return {**statistics, **collect_attributes(result, {"tau": "q", "pseudo_r_squared": "prsquared"})}
    is_glm = type(model).__name__ == "GLM"
    statistics.update(collect_attributes(result, GLM_ATTRIBUTES if is_glm else LIKELIHOOD_ATTRIBUTES))
    if hasattr(type(result), "rsquared"):
        statistics.update(collect_attributes(result, LINEAR_ATTRIBUTES), sigma=np.sqrt(result.scale))
    if estimator in ("logit", "probit") and np.all(get_weights(model) == 1):
        statistics.update(compute_pseudo_r_squared(statistics["log_likelihood"], model.endog))
    return statistics


def describe_result(result: Any) -> dict[str, Any]:
    """Return the description for write_result(). `result` is a value of copy_result()."""
    model = result.model
    class_name = type(model).__name__
    method = find_method(model)
    estimator = method or ESTIMATORS_BY_CLASS.get(class_name) or class_name
    description: dict[str, Any] = {
        "name": f"{class_name}({get_formula(model)})",
        "class": type(result).__name__,
        "estimator": estimator,
        "outcome": model.endog_names if isinstance(model.endog_names, str) else None,
        "fit_key": make_value_key(result.params),
        "statistics": collect_statistics(result, estimator),
    }
    if method is not None:
        description["fixed_effects"] = []
        description["weights"] = "" if np.all(get_weights(model) == 1) else "weights"
    data_columns = getattr(getattr(model.data, "frame", None), "columns", ())
    if 0 < len(data_columns) <= MAX_DATA_COLUMN_COUNT:
        description["data_columns"] = [str(name) for name in data_columns]
    return description


def describe_clusters(clusters: Any, description: dict[str, Any]) -> None:
    names = getattr(clusters, "columns", [getattr(clusters, "name", None)])
    dimensions = np.asarray(clusters).reshape(len(clusters), -1).T
    counts = [len(np.unique(cluster_ids)) for cluster_ids in dimensions]
    description["statistics"]["n_clusters"] = min(counts)
    if all(isinstance(name, str) for name in names):
        description["clusters"] = list(names)
        description["statistics"].update({f"n_{name}": count for name, count in zip(names, counts)})


def list_term_names(result: Any) -> list[str]:
    """Return a name for each parameter. A matrix of parameters is flattened by equation."""
    names = [str(name) for name in result.model.data.param_names or result.model.exog_names]
    shape = np.shape(result.params)
    if len(shape) == 2:
        return [f"{equation + 1}:{name}" for equation in range(shape[1]) for name in names]
    return (names + [f"parameter {index}" for index in range(len(names), shape[0])])[: shape[0]]


def capture_refittable_fit(result: Any, arguments: Arguments) -> None:
    estimates = np.asarray(result.params)
    row_key = estimates.tobytes()
    if row_key not in model_directories:
        model_directories[row_key] = write_regression(result)
    directory = model_directories[row_key]
    terms = list_term_names(result)
    # get_robustcov_results() is a method of a result, which the run may have loaded from a file.
    is_fit = not hasattr(arguments["self"], "params")
    is_stored = reserve_result([result.model.endog_names, *terms], is_counted=is_fit)
    if directory is None and not is_stored:
        return

    result = copy_result(result)
    options = {**arguments, **arguments.get("kwargs", {})}
    source = f"cov_type={getattr(result, 'cov_type', 'nonrobust')}"
    if options.get("scale") is not None:
        source += f", scale={options['scale']}"
    std_errors = np.sqrt(np.diag(np.asarray(result.cov_params())))
    statistics = estimates / std_errors
    df = getattr(result, "df_resid_inference", result.df_resid)
    p = 2 * (
        scipy_special.stdtr(df, -abs(statistics)) if result.use_t else scipy_special.ndtr(-abs(statistics))
    )
    clusters = (options.get("cov_kwds") or options).get("groups")
    write_error_set(
        directory, source, clusters, std_error=std_errors, statistic=statistics, p=p, df=[df] * len(p)
    )
    if not is_stored:
        return
    columns = {
        "estimate": estimates,
        "std_error": std_errors,
        "t" if result.use_t else "z": statistics,
        "p": p,
    }
    if result.use_t:
        columns["df"] = [df] * len(p)
    if result.model.exog.shape[1] == len(p):
        columns["term_sd"] = result.model.exog.std(axis=0, ddof=1)
    description = describe_result(result)
    if clusters is not None:
        describe_clusters(clusters, description)
    write_result("model", terms, columns, {**description, "is_fit": is_fit, "directory": directory})


def capture_fit(result: Any, arguments: Arguments) -> None:
    result = copy_result(result)
    terms = list_term_names(result)
    if not reserve_result([result.model.endog_names, *terms]):
        return
    statistic_name = "t" if getattr(result, "use_t", False) else "z"
    attributes = {"estimate": "params", "std_error": "bse", statistic_name: "tvalues", "p": "pvalues"}
    columns = {name: np.ravel(values, "F") for name, values in collect_attributes(result, attributes).items()}
    write_result("model", terms, columns, {**describe_result(result), "is_fit": True})


def capture_marginal_effects(effects: Any, arguments: Arguments) -> None:
    if np.ndim(effects.margeff) != 1:
        return
    table = effects.summary_frame()
    if reserve_result(list(table.index), is_counted=False):
        columns = dict(zip(("estimate", "std_error", "z", "p", "ci_low", "ci_high"), table.to_numpy().T))
        description = describe_result(copy_result(arguments["self"]))
        write_result("model", table.index, columns, {**description, "estimator": "marginal_effects"})


def capture_anova(table: Any, arguments: Arguments) -> None:
    description = describe_result(copy_result(arguments["args"][-1]))
    write_data_frame("test", table, {**description, "class": "anova", "estimator": "Analysis of Variance"})


def capture_contrast(contrast: Any, arguments: Arguments) -> None:
    # summary() runs a test too.
    if not get_call_site().is_direct:
        return
    if getattr(contrast, "effect", None) is None:
        name = "F" if contrast.distribution == "F" else "chi2"
        attributes = {name: "statistic", "df": "df_num", "df2": "df_denom", "p": "pvalue"}
        if name == "chi2":  # Its degrees of freedom are stored as the denominator's.
            attributes = {name: "statistic", "df": "df_denom", "p": "pvalue"}
    else:
        name = "t" if contrast.distribution == "t" else "z"
        attributes = {"estimate": "effect", "std_error": "sd", name: "statistic", "p": "pvalue"}
    columns = {name: np.ravel(values) for name, values in collect_attributes(contrast, attributes).items()}
    hypothesis = arguments["r_matrix"]
    labels = [hypothesis if isinstance(hypothesis, str) else ""] * len(columns["p"])
    if reserve_result(labels, is_counted=False):
        description = describe_result(copy_result(arguments["self"]))
        write_result("test", labels, columns, {**description, "estimator": "linear_hypothesis"})


def capture_tuple_test(title: str, names: tuple[str, ...], result: Any, arguments: Arguments) -> None:
    if np.ndim(result[0]) == 0 and reserve_result([title]):
        columns = {name: [value] for name, value in zip(names, result)}
        write_result("test", [""], columns, {"name": title, "estimator": title, "is_fit": True})


REFITTABLE_FITS = {
    "discrete.discrete_model": ("Logit.fit", "NegativeBinomial.fit", "Poisson.fit", "Probit.fit"),
    "genmod.generalized_linear_model": ("GLM.fit",),
    "regression.linear_model": ("RegressionModel.fit", "RegressionResults.get_robustcov_results"),
    "sandbox.regression.gmm": ("IV2SLS.fit",),
}
OTHER_FITS = {
    "base.model": ("GenericLikelihoodModel.fit",),
    "discrete.conditional_models": ("_ConditionalModel.fit",),
    "discrete.count_model": ("GenericZeroInflated.fit",),
    "discrete.discrete_model": ("GeneralizedPoisson.fit", "MultinomialModel.fit", "NegativeBinomialP.fit"),
    "duration.hazard_regression": ("PHReg.fit",),
    "genmod.generalized_estimating_equations": ("GEE.fit",),
    "miscmodels.ordinal_model": ("OrderedModel.fit",),
    "othermod.betareg": ("BetaModel.fit",),
    "regression.mixed_linear_model": ("MixedLM.fit",),
    "regression.quantile_regression": ("QuantReg.fit",),
    "robust.robust_linear_model": ("RLM.fit",),
    "tsa.ar_model": ("AutoReg.fit",),
    "tsa.statespace.mlemodel": ("MLEModel.fit",),
}

for functions_by_module, hook in ((REFITTABLE_FITS, capture_refittable_fit), (OTHER_FITS, capture_fit)):
    for module_name, function_names in functions_by_module.items():
        for function_name in function_names:
            add_hook(f"statsmodels.{module_name}", function_name, hook)
add_hook("statsmodels.discrete.discrete_model", "DiscreteResults.get_margeff", capture_marginal_effects)
add_hook("statsmodels.genmod.generalized_linear_model", "GLMResults.get_margeff", capture_marginal_effects)
add_hook("statsmodels.stats.anova", "anova_lm", capture_anova)
for function_name in ("f_test", "t_test", "wald_test"):
    add_hook("statsmodels.base.model", f"LikelihoodModelResults.{function_name}", capture_contrast)
add_hook(
    "statsmodels.stats.proportion", "proportions_ztest", partial(capture_tuple_test, "z-test", ("z", "p"))
)
add_hook(
    "statsmodels.stats.weightstats", "ttest_ind", partial(capture_tuple_test, "t-test", ("t", "p", "df"))
)
