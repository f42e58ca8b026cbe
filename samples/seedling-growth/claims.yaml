paper: paper.md
run: {command: [python3, analysis.py]}
claims:
  - id: fertiliser
    where: Results
    data: trays.csv
    method: ols
    formula: height_cm ~ fertiliser_g
    term: fertiliser_g
    reported: {estimate: "0.53", std_error: "0.09", p: "< .001", n: 12}
