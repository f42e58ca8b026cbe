"""Captures the models of pyfixest, and the covariance matrices that vcov() computes for them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from referee_hooks.capture import add_hook
from referee_hooks.results import collect_attributes, make_value_key, reserve_result, write_result

if TYPE_CHECKING:
    from referee_hooks.capture import Arguments

COLUMN_NAMES = {
    "Estimate": "estimate",
    "Std. Error": "std_error",
    "t value": "t",
    "Pr(>|t|)": "p",
    "2.5%": "ci_low",
    "97.5%": "ci_high",
}
ESTIMATORS_BY_CLASS = {
    "Feiv": "iv",
    "Felogit": "logit",
    "Feols": "ols",
    "Fepois": "poisson",
    "Feprobit": "probit",
    "Quantreg": "quantile",
}
# pyfixest has no public accessors for these. An attribute that a release lacks is left out.
STATISTIC_ATTRIBUTES = {
    "n": "_N",
    "r_squared": "_r2",
    "adj_r_squared": "_adj_r2",
    "within_r_squared": "_r2_within",
    "rmse": "_rmse",
    "deviance": "deviance",
}
DESCRIPTION_ATTRIBUTES = {"name": "_fml", "outcome": "_depvar", "weights": "_weights_name"}
# Their successors, after release 0.60.
NEW_STATISTIC_ATTRIBUTES = {"n": "sample_info.n_obs", "r_squared": "fitstat.r2"}
NEW_DESCRIPTION_ATTRIBUTES = {"name": "model.model_name", "outcome": "model.depvar"}


def record_model(model: Any, is_fit: bool) -> None:
    table = model.tidy()
    texts = collect_attributes(model, NEW_DESCRIPTION_ATTRIBUTES)
    texts.update(collect_attributes(model, DESCRIPTION_ATTRIBUTES))
    description: dict[str, Any] = {name: text for name, text in texts.items() if isinstance(text, str)}
    if not reserve_result([description.get("outcome"), *table.index], is_counted=is_fit):
        return
    class_name = type(model).__name__
    description.update(
        {
            "class": class_name,
            "estimator": ESTIMATORS_BY_CLASS.get(class_name, class_name),
            "is_fit": is_fit,
            "fit_key": make_value_key(table["Estimate"]),
            "statistics": {
                **collect_attributes(model, NEW_STATISTIC_ATTRIBUTES),
                **collect_attributes(model, STATISTIC_ATTRIBUTES),
            },
        }
    )
    if isinstance(fixed_effects := getattr(model, "_fixef", None), str):
        description["fixed_effects"] = re.findall(r"[^+\s]+", fixed_effects)
    if getattr(model, "_is_clustered", False) and getattr(model, "_clustervar", None):
        description["clusters"] = [str(name) for name in model._clustervar]
    columns = {COLUMN_NAMES[heading]: values for heading, values in table.items() if heading in COLUMN_NAMES}
    write_result("model", table.index, columns, description)


def capture_fit(result: Any, arguments: Arguments) -> None:
    for model in result.all_fitted_models.values() if hasattr(result, "all_fitted_models") else [result]:
        record_model(model, is_fit=True)


def capture_covariance(result: Any, arguments: Arguments) -> None:
    record_model(arguments["self"], is_fit=False)


# The module that defines these functions depends on the release.
for name in ("feglm", "feols", "fepois", "quantreg"):
    for module_name in ("estimation", "estimation.estimation", f"estimation.api.{name}"):
        add_hook(f"pyfixest.{module_name}", name, capture_fit)
add_hook("pyfixest.estimation", "Feols.vcov", capture_covariance)
