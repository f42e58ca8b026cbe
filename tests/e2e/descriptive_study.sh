# shellcheck shell=sh
# A package with no claims.yaml, whose paper has one table that referee cannot recompute.

# create_descriptive_study DIRECTORY
create_descriptive_study() {
  create_study "$1" && rm "$1/claims.yaml"
  awk 'BEGIN { print "rain,crop,sun"; for (i = 1; i <= 40; i++) printf "%.1f,%.1f,%.1f\n", i * 37 % 53 / 3, i * 29 % 71 + 0.5, i * 13 % 47 / 7 }' >"$1/data.csv"
  cat >"$1/fit.py" <<'PYTHON'
import csv, statistics
rows = list(csv.DictReader(open("data.csv")))
print("| | Mean | SD |\n|---|---|---|")
for name in rows[0]:
    values = [float(row[name]) for row in rows]
    print(f"| {name} | {statistics.mean(values):.3f} | {statistics.stdev(values):.3f} |")
PYTHON
  { printf 'Table 1. Descriptive statistics\n\n' && (cd "$1" && python3 fit.py); } >"$1/paper.md"
}
