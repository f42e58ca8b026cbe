# shellcheck shell=sh
if ! command -v lean >/dev/null; then
  echo "bench: proofs are left out; put lean on PATH" >&2
  exit
fi
# These proofs are our own, so any kernel will do.
export REFEREE_MIN_LEAN_VERSION=0.0.0

# compare_with_lake TITLE DIRECTORY
compare_with_lake() {
  measure "Check $1" 3 "referee check-proof $2"
  measure "The same, lake build alone" 3 "lake --dir $2 build Solution" "rm -rf $2/.lake"
}

cp -R "$SAMPLES/infinitely-many-primes" primes
compare_with_lake "the sample proof" primes

for lemmas in 20 200; do
  mkdir "$lemmas" && cp primes/lakefile.toml "$lemmas"
  jq '.theorem_names = ["claim"]' primes/comparator.json >"$lemmas/comparator.json"
  echo "theorem claim (n : Nat) : n < n + $lemmas + 1 := sorry" >"$lemmas/Challenge.lean"
  awk -v count="$lemmas" 'BEGIN {
    print "theorem step0 (n : Nat) : n < n + 0 + 1 := by omega"
    for (i = 1; i <= count; i++)
      printf "theorem %s (n : Nat) : n < n + %d + 1 := Nat.lt_trans (step%d n) (by omega)\n", i < count ? "step" i : "claim", i, i - 1
  }' >"$lemmas/Solution.lean"
  compare_with_lake "a chain of $lemmas lemmas" "$lemmas"
done
