"""What a user of polars and numpy would write: polars_numpy.py KIND FILE prints x3's estimate and error."""

import sys

import numpy as np

kind, path = sys.argv[1:]
if path.endswith(".dta"):
    import pandas as pd

    frame = pd.read_stata(path)
else:
    import polars as pl

    frame = pl.read_csv(path)
names = [name for name in frame.columns if name.startswith("x")]
y = frame["y"].to_numpy().astype(float)
x = frame[names].to_numpy()
if kind == "fe":
    groups = [frame[name].to_numpy() for name in ("firm", "year")]
    sizes = [np.maximum(np.bincount(group), 1) for group in groups]
    columns = np.asfortranarray(np.column_stack([x, y]))
    for column in columns.T:
        while True:
            for group, size in zip(groups, sizes):
                means = np.bincount(group, column) / size
                column -= means[group]
            if np.abs(means).max() < 1e-8:
                break
    x, y = columns[:, :-1], columns[:, -1]
else:
    x = np.column_stack([x, np.ones(len(y))])

n, k = x.shape
fitted = x
if kind == "iv":
    z = x.copy()
    z[:, 2] = frame["z"].to_numpy()
    fitted = z @ np.linalg.solve(z.T @ z, z.T @ x)
if kind == "logit":
    beta = np.zeros(k)
    while True:
        mean = 1 / (1 + np.exp(-x @ beta))
        bread = np.linalg.inv((x.T * (mean * (1 - mean))) @ x)
        step = bread @ (x.T @ (y - mean))
        beta += step
        if np.abs(step).max() < 1e-8:
            break
    residuals = y - mean
else:
    bread = np.linalg.inv(fitted.T @ fitted)
    beta = bread @ (fitted.T @ y)
    residuals = y - x @ beta

pulled = fitted @ bread
scores = pulled[:, 2] * residuals
if kind == "ols":
    left_out = beta[2] - scores / (1 - np.einsum("ij,ij->i", pulled, x))
    print(left_out.min(), left_out.max())
if kind == "fe":
    scores = np.bincount(groups[0], scores)
print(beta[2], np.sqrt(scores @ scores * n / (n - k)))
