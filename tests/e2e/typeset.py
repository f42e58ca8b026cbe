"""typeset.py SEED OPTIONS: writes paper.tex with random tables in six styles; prints their cells as JSON."""

import json
import math
import random
import sys

random.seed(int(sys.argv[1]))
LABELS = [
    "Class size",
    "Age 18--24",
    "log(income)",
    "Wave 2",
    "Treated $\\times$ post",
    "Efficacy",
    "Constant",
]
PROSE = "The official figures differ, and the difficulties of classification remain considerable. " * 9
STYLES = {
    "stargazer": ("$-$", "$^{{{}}}$", "$^{*}$p$<$0.1; $^{**}$p$<$0.05; $^{***}$p$<$0.01", (0.1, 0.05, 0.01)),
    "esttab": (
        "-",
        "\\sym{{{}}}",
        "\\textit{t} statistics in parentheses. * \\(p<0.05\\), ** \\(p<0.01\\)",
        (0.05, 0.01),
    ),
    "booktabs": ("$-$", "{}", "* p $<$ 0.05, ** p $<$ 0.01, *** p $<$ 0.001", (0.05, 0.01, 0.001)),
    "journal": (
        "--",
        "{}",
        "Standard errors are in brackets. ** and * denote significance at 1\\% and 5\\%.",
        (0.05, 0.01),
    ),
    "inline": ("$-$", "{}", "SEs in parentheses. * significant at 5\\%.", (0.05,)),
    "headed": ("$-$", "", "", ()),
}
cells = []


def cell(table, style, row, column):
    minus, marks, _, legend = STYLES[style]
    error = 10 ** random.uniform(-1.5, 0.5)
    ratio = random.gauss(0, 2.5)
    p = math.erfc(abs(ratio) / math.sqrt(2))
    stars = "*" * sum(p < bound for bound in legend)
    truth = {"table": f"Table {table}", "column": column, "row": row[:3], "estimate": f"{ratio * error:.3f}"}
    truth |= {"statistic": f"{ratio:.2f}"} if style == "esttab" else {"std_error": f"{error:.3f}"}
    cells.append(truth | ({"p": f"{p:.3f}"} if style == "headed" else {"stars": stars}))
    estimate = truth["estimate"].replace("-", minus) + (marks.format(stars) if stars else "")
    bracket = truth.get("std_error", truth.get("statistic"))
    if style == "headed":
        return f"{estimate} & {bracket} & {p:.3f}", ""
    bracket = f"[{bracket}]" if style == "journal" else f"({bracket})"
    return (f"{estimate} {bracket}", "") if style == "inline" else (estimate, "{}" + bracket)


def table(number, style, kind):
    count = 1 if style == "headed" else 2 if style == "inline" else 3
    columns = range(1, count + 1)
    heads = ["$b$", "SE", "$p$"] if style == "headed" else [f"({column})" for column in columns]
    rows = [["", *heads]]
    for label in LABELS:
        pairs = [
            cell(number, style, label, c) if label == "Constant" or random.random() < 0.8 else ("", "")
            for c in columns
        ]
        rows += [[label, *(pair[0] for pair in pairs)], ["", *(pair[1] for pair in pairs)]]
    for label, key in [("Observations", "n"), ("$R^2$", "r_squared")] if style != "headed" else []:
        values = [
            f"{random.randint(900, 90000):,}" if key == "n" else f"{random.random():.3f}" for _ in columns
        ]
        rows.append([label, *values])
        cells.extend(
            {"table": f"Table {number}", "column": c, key: v.replace(",", "")}
            for c, v in zip(columns, values)
        )
    body = "".join(" & ".join(row) + " \\\\\n" for row in rows if any(row))
    with open(f"table{number}.tex", "w") as file:
        file.write(
            f"\\begin{{tabular}}{{l{random.choice('lcr') * len(heads)}}}"
            f"\\toprule\n{body}\\bottomrule\\end{{tabular}}"
        )
    inside = f"\\caption{{Results}}\\input{{table{number}}}\\par {STYLES[style][2]}"
    return f"\\begin{{{kind}}}{inside}\\end{{{kind}}}\n"


with open("paper.tex", "w") as paper:
    paper.write(f"\\documentclass[{sys.argv[2]}]{{article}}\\usepackage{{booktabs,rotating}}\n")
    paper.write("\\def\\sym#1{\\ifmmode^{#1}\\else\\(^{#1}\\)\\fi}\\begin{document}\n")
    for number, style in enumerate(2 * list(STYLES), 1):
        kind = "sidewaystable" if number == 7 else "table*" if number % 2 else "table"
        paper.write(
            f"{PROSE} It held, $t(28) = -2.20$, $p = .036$, "
            f"and $\\chi^2_3 = 48.60$, $p = 1.59 \\times 10^{{-10}}$, "
        )
        paper.write(
            f"as did $F_{{3,96}} = 5.47$, $p = .002$\\footnote{{A note.}} here. "
            f"{PROSE}\n\n{table(number, style, kind)}\n"
        )
    paper.write("\\end{document}\n")
print(json.dumps(cells))
