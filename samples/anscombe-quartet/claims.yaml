claims:
  - id: slope
    data: quartet.csv
    by: set
    method: ols
    formula: y ~ x
    reported: {estimate: "0.5", std_error: "0.118", n: 11, df: 9}
  - id: mean-x
    data: quartet.csv
    by: set
    method: summary
    formula: ~ x
    reported: {estimate: "9.0"}
  - id: mean-y
    data: quartet.csv
    by: set
    method: summary
    formula: ~ y
    reported: {estimate: "7.5"}
