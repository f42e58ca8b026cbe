"""Captures the panel and instrumental-variable models of linearmodels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from referee_hooks.capture import add_hook, np
from referee_hooks.results import (
    collect_attributes,
    describe_outcome,
    make_value_key,
    reserve_result,
    write_result,
)

if TYPE_CHECKING:
    from referee_hooks.capture import Arguments

FITS = {
    "iv.absorbing": ("AbsorbingLS",),
    "iv.model": ("_IVLSModelBase", "IVGMM", "IVGMMCUE"),
    "panel.model": (
        "BetweenOLS",
        "FamaMacBeth",
        "FirstDifferenceOLS",
        "PanelOLS",
        "PooledOLS",
        "RandomEffects",
    ),
}
# ComputedModel's names for the attributes of results.
STATISTIC_ATTRIBUTES = {
    "n": "nobs",
    "df_residual": "df_resid",
    "r_squared": "rsquared",
    "adj_r_squared": "rsquared_adj",
    "within_r_squared": "rsquared_within",
    "between_r_squared": "rsquared_between",
    "overall_r_squared": "rsquared_overall",
    "inclusive_r_squared": "rsquared_inclusive",
    "log_likelihood": "loglik",
}


def describe_panel(model: Any, options: dict[str, Any], description: dict[str, Any]) -> None:
    index = model.dependent.index
    names = [str(name or default) for name, default in zip(index.names, ("entity", "time"))]
    for level, name in enumerate(names):
        description["statistics"][f"n_{name}"] = index.get_level_values(level).nunique()
    if hasattr(model, "entity_effects") and not model.other_effects:
        is_absorbed = (model.entity_effects, model.time_effects)
        description["fixed_effects"] = [name for name, is_used in zip(names, is_absorbed) if is_used]
    is_clustered = (options.get("cluster_entity"), options.get("cluster_time"))
    if options.get("cov_type") == "clustered" and options.get("clusters") is None and any(is_clustered):
        description["clusters"] = [name for name, is_used in zip(names, is_clustered) if is_used]


def capture_fit(result: Any, arguments: Arguments) -> None:
    model = arguments["self"]
    is_panel = hasattr(model.dependent, "vars")
    outcome = str((model.dependent.vars if is_panel else model.dependent.cols)[0])
    terms = list(result.params.index)
    if not reserve_result([outcome, *terms]):
        return
    class_name = type(model).__name__
    has_instruments = hasattr(model, "endog") and model.endog.shape[1] > 0
    outcomes = model.dependent.values2d if is_panel else model.dependent.ndarray
    description = {
        "name": f"{class_name}({getattr(model, 'formula', None) or outcome})",
        "class": type(result).__name__,
        "estimator": "iv" if has_instruments else "gls" if class_name == "RandomEffects" else "ols",
        "outcome": outcome,
        "is_fit": True,
        "fit_key": make_value_key(result.params),
        "statistics": {**collect_attributes(result, STATISTIC_ATTRIBUTES), **describe_outcome(outcomes)},
    }
    if is_panel:
        describe_panel(model, {**arguments, **arguments.get("cov_config", {})}, description)
    bounds = np.asarray(result.conf_int())
    columns = {
        "estimate": result.params,
        "std_error": result.std_errors,
        "t": result.tstats,
        "p": result.pvalues,
        "ci_low": bounds[:, 0],
        "ci_high": bounds[:, 1],
    }
    write_result("model", terms, columns, description)


for module_name, class_names in FITS.items():
    for name in class_names:
        add_hook(f"linearmodels.{module_name}", f"{name}.fit", capture_fit)
