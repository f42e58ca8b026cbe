paper: paper.md
run: {command: [python3, analysis.py]}
claims:
  - id: class-size
    where: Table 1, column 1
    data: data/schools.csv
    method: ols
    formula: score ~ STR
    vcov: HC1
    term: STR
    reported: {estimate: "-2.28", std_error: "0.52", n: 420}

  - id: class-size-given-english
    where: Table 1, column 2
    data: data/schools.csv
    method: ols
    formula: score ~ STR + english
    vcov: HC1
    term: STR
    reported: {estimate: "-1.10", std_error: "0.43", n: 420}

  - id: english-learners
    where: Table 1, column 2
    data: data/schools.csv
    method: ols
    formula: score ~ STR + english
    vcov: HC1
    term: english
    reported: {estimate: "-0.650", std_error: "0.031"}
