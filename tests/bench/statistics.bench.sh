# shellcheck shell=sh
# PEER_PYTHON may name a python with polars, numpy and pandas, and PEER_RSCRIPT an Rscript with data.table, fixest and haven.
# CASES picks among the lines at the end, by a pattern.

# write_data KIND ROWS REGRESSORS: a CSV file. Past a million rows it repeats them.
write_data() {
  awk -v kind="$1" -v rows="$(($2 < 1000000 ? $2 : 1000000))" -v width="$3" 'BEGIN {
    srand(rows); header = "y"
    for (j = 1; j <= width; j++) header = header ",x" j
    print header (kind == "fe" ? ",firm,year" : kind == "iv" ? ",z" : "")
    for (i = 0; i < rows; i++) {
      line = ""; noise = rand() - rand(); y = 0; z = rand() - 0.5; firm = int(rand() * 10000); year = int(rand() * 100)
      for (j = 1; j <= width; j++) {
        x = rand() + rand() + rand() - 1.5 + (kind == "iv" && j == 3 ? z + noise / 2 : kind == "fe" ? firm % 7 / 7 + year % 5 / 5 : 0)
        y += (j % 10) * x; line = line sprintf(",%.6f", x)
      }
      if (kind == "logit") printf "%d%s\n", rand() < 1 / (1 + exp(-y / 8)), line
      else printf "%.6f%s%s\n", y + noise + (kind == "fe" ? firm % 3 + year % 4 : 0), line, kind == "fe" ? "," firm "," year : kind == "iv" ? sprintf(",%.6f", z) : ""
    }
  }' >once.csv
  head -n 1 once.csv
  for _ in $(seq $((($2 + 999999) / 1000000))); do tail -n +2 once.csv; done
}

# compare_with_peers KIND ROWS REGRESSORS FORMAT
compare_with_peers() {
  rm -rf study && mkdir study && write_data "$@" >study/data.csv
  if [ "$4" = dta ]; then
    "${PEER_RSCRIPT:-Rscript}" -e 'haven::write_dta(read.csv("study/data.csv", colClasses = "numeric"), "study/data.dta")' && rm study/data.csv
  fi
  formula="y ~ $(seq -s ' + ' -f 'x%g' "$3")" method=$1 errors="vcov: HC1"
  case $1 in
    fe) formula="$formula | firm + year" method=ols errors="cluster: firm" ;;
    iv) formula="$formula | x3 ~ z" ;;
  esac
  echo "claims: [{id: x3, data: data.$4, method: $method, formula: $formula, $errors, term: x3, reported: {estimate: '> 0', n: $2}}]" >study/claims.yaml
  sync
  runs=$(($2 * $3 > 10000000 ? 2 : 5))
  measure "Verify $1, $2 rows by $3, $4" $((runs * 2)) "referee verify study"
  if [ -n "${PEER_PYTHON:-}" ]; then measure "The same, with numpy" $runs "$PEER_PYTHON $TESTS/bench/peers/polars_numpy.py $1 study/data.$4"; fi
  if [ -n "${PEER_RSCRIPT:-}" ]; then measure "The same, with fixest" $((runs / 2)) "$PEER_RSCRIPT $TESTS/bench/peers/fread_fixest.R $1 study/data.$4"; fi
}

grep -E "${CASES:-.}" <<'CASES' |
ols 1000 10 csv
ols 100000 10 csv
ols 1000000 10 csv
ols 10000000 10 csv
ols 50000 200 csv
ols 1000000 10 dta
fe 1000000 10 csv
iv 1000000 10 csv
logit 1000 10 csv
logit 1000000 10 csv
CASES
  while read -r kind rows width format; do compare_with_peers "$kind" "$rows" "$width" "$format" </dev/null; done
