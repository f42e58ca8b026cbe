"""Regress test scores on class size, with HC1 standard errors.

Written by referee's maintainers for this sample. It is not Stock and Watson's code.
"""

import csv
import math
from pathlib import Path

Matrix = list[list[float]]


def invert(matrix: Matrix) -> Matrix:
    """Gauss-Jordan elimination; a positive definite matrix needs no pivoting."""
    size = len(matrix)
    rows = [row + [float(i == j) for j in range(size)] for i, row in enumerate(matrix)]
    for i in range(size):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [row[size:] for row in rows]


def dot(a: list[float], b: list[float]) -> float:
    return math.fsum(x * y for x, y in zip(a, b))


def regress(y: list[float], columns: Matrix) -> list[tuple[float, float]]:
    """Each column's coefficient and its HC1 standard error."""
    rows = [list(row) for row in zip(*columns)]
    inverse = invert([[dot(a, b) for b in columns] for a in columns])
    weights = [[dot(line, row) for row in rows] for line in inverse]
    estimates = [dot(weight, y) for weight in weights]
    residuals = [value - dot(row, estimates) for value, row in zip(y, rows)]
    scale = len(y) / (len(y) - len(columns))
    variances = [scale * sum((w * e) ** 2 for w, e in zip(weight, residuals)) for weight in weights]
    return [(estimate, math.sqrt(variance)) for estimate, variance in zip(estimates, variances)]


def main() -> None:
    with Path("data/schools.csv").open(newline="", encoding="utf-8") as file:
        districts = list(csv.DictReader(file))

    def column(name: str) -> list[float]:
        return [float(district[name]) for district in districts]

    for regressors in (["STR"], ["STR", "english"]):
        print(f"score ~ {' + '.join(regressors)}    n = {len(districts)}")
        fit = regress(column("score"), [[1.0] * len(districts), *map(column, regressors)])
        for name, (estimate, error) in zip(["(Intercept)", *regressors], fit):
            print(f"  {name:<12} {estimate:10.4f} ({error:.4f})")


if __name__ == "__main__":
    main()
