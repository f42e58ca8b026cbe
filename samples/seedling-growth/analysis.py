"""Regress seedling height on fertiliser, with the classical standard error."""

import csv
import math
import statistics
from pathlib import Path


def main() -> None:
    with Path("trays.csv").open(newline="", encoding="utf-8") as file:
        trays = list(csv.DictReader(file))
    dose = [float(tray["fertiliser_g"]) for tray in trays]
    height = [float(tray["height_cm"]) for tray in trays]

    slope, intercept = statistics.linear_regression(dose, height)
    squares = sum((y - intercept - slope * x) ** 2 for x, y in zip(dose, height))
    spread = statistics.variance(dose) * (len(trays) - 1)
    error = math.sqrt(squares / (len(trays) - 2) / spread)
    print(f"fertiliser_g {slope:.4f} ({error:.4f})    n = {len(trays)}")


if __name__ == "__main__":
    main()
