# shellcheck shell=sh disable=SC2016,SC2154 # single quotes hold jq filters; lib.sh sets $id
# The main job on a machine that is full, short of memory, interrupted or set up for another language.

print_verdicts() { jq -c '[.verdict, .summary, (.claims[] | del(.anchor))]' out; }

test_paths_with_spaces_accents_and_signs_work_throughout() {
  create_study s && assert_exit 0 referee audit s --json && usual=$(print_verdicts)
  odd="$HOME/Études d'été \$(x) [1] *"
  mkdir "$odd" && cp -R s "$odd/ma thèse"
  cd "$odd" || exit
  export REFEREE_WORK_DIR="$odd/œuvres en cours" REFEREE_REGISTRY="$odd/le régistre" TMPDIR="$odd" XDG_CACHE_HOME="$odd/ça"
  assert_exit 0 referee audit 'ma thèse' --json && assert_equal "$(cd && print_verdicts)" "$usual"
  assert_exit 0 referee init "$REFEREE_REGISTRY" && advance_to_submitted 'ma thèse'
  assert_exit 0 referee auto && assert_exit 0 referee consent --submission "$id" && assert_exit 0 referee auto && assert_state '.status == "registered"'
  assert_exit 0 referee replay "$REFEREE_WORK_DIR/$id" --key 'le régistre/public-key.pem' && assert_exit 0 referee site 'côté public'
}

test_no_locale_or_time_zone_changes_a_result() {
  skip_unless_installed localedef
  create_study s && echo 'It rose, t(28) = 2.20, p = .01, χ²(1) = 0.5, p = .48.' >paper.txt
  print_results() { assert_exit 0 referee audit s --json && print_verdicts && assert_exit 1 referee scan paper.txt --csv && cat out; }
  usual=$(print_results)
  mkdir locales && export LOCPATH="$HOME/locales" TZ=Asia/Kathmandu
  for name in de_DE.UTF-8 tr_TR.ISO-8859-9; do localedef -i "${name%.*}" -f "${name#*.}" "locales/$name"; done
  assert_equal "$(LC_ALL=de_DE.UTF-8 locale decimal_point)" ,
  for LC_ALL in de_DE.UTF-8 tr_TR.ISO-8859-9 C xx_XX; do
    export LC_ALL && assert_equal "$(print_results)" "$usual"
    rm -rf registry && create_registry && advance_to_consented s && assert_exit 0 referee auto && assert_state '.status == "registered"'
  done
}

# run_on_small_disk NAME: runs that function where ./disk is a file system that `set_free_blocks BLOCKS` fills.
run_on_small_disk() {
  as_user=
  if [ "$(id -u)" -ne 0 ]; then as_user="--map-current-user --keep-caps"; fi
  # shellcheck disable=SC2086 # flags
  unshare --mount $as_user sh -euc 'mkdir disk && mount -t tmpfs -o size=8m tmpfs disk && exec setpriv --ambient-caps=-all sh -euc "$@"' - \
    'disk=$PWD/disk; . "$TEST_ROOT/e2e/lib.sh"; . "$TEST_ROOT/e2e/system/machine.test.sh"; "$1"' - "$1"
}
set_free_blocks() { rm -rf "$disk/filler" "$disk/work" && fallocate -l $((($(stat -f -c %a "$disk") - $1) * 4096)) "$disk/filler"; }
# retry_with_more_space COMMAND...: with more room each time. Until then it must blame the disk.
retry_with_more_space() {
  blocks=0
  while set_free_blocks $blocks && status=0 && { "$@" >out 2>err || status=$?; } && [ "$status" -ne 0 ]; do
    if [ "$status" -ne 75 ] || ! grep -q os.disk_full err; then fail "$(tail -n 6 out err; echo "exit $status with $blocks blocks: $*")"; fi
    blocks=$((blocks + 1))
  done
  rm "$disk/filler"
  [ "$blocks" -gt 0 ] || fail "no room was needed: $*"
}

audit_on_a_full_disk() {
  create_study s && echo 'open("table.txt", "w").write(str(slope) * 2000)' >>s/fit.py
  retry_with_more_space referee audit s --work-dir "$disk/work" --json && assert_json '.verdict == "reproduced"'
  assert_exit 0 referee replay "$(jq -r .packet out)"
}
test_a_full_disk_is_named_and_is_never_the_authors_failure() { run_on_small_disk audit_on_a_full_disk; }

register_on_a_full_disk() {
  export REFEREE_REGISTRY="$disk/registry"
  retry_with_more_space referee init "$REFEREE_REGISTRY"
  create_study s && retry_with_more_space referee submit s && id=$(cat out) && assert_exit 0 referee run --submission "$id"
  for step in 'run --apply' consent register merge finalize; do
    # shellcheck disable=SC2086 # a command and its flag
    retry_with_more_space referee $step --submission "$id"
  done
  assert_state '.registered_entry | endswith("-000001-v1")'
  assert_exit 0 referee validate "$REFEREE_REGISTRY/database.git"
  for name in state database archive; do assert_exit 0 run_registry_git $name fsck; done
}
test_a_registry_on_a_full_disk_loses_nothing() { run_on_small_disk register_on_a_full_disk; }

# interrupt_each_stage ARGUMENTS...: interrupt the pipeline in each of its stages in turn, as Ctrl-C would.
interrupt_each_stage() {
  moment=0
  while moment=$((moment + 1)) && inject_crash_at $moment && ! CRASH_INTERRUPT=1 run_with_injected_crash "exec referee $*"; do
    [ "$(cat countdown)" -le 0 ] || fail "$(cat doomed.log)"
    wait_for_crashed_processes
    assert_not_contains doomed.log 'next ('
    # The stage that was cut off, run again by hand, carries on from there.
    stage=$(sed -n 's/^+ referee tool //p' doomed.log | tail -n 1)
    # shellcheck disable=SC2086 # a tool and its flags
    case $stage in *--packet*) assert_exit 0 referee tool $stage && echo "${stage%% *}" >>stages ;; esac
  done
}
test_an_interrupt_in_any_stage_ends_the_pipeline_and_that_stage_can_be_rerun() {
  create_registry && advance_to_submitted s && export REFEREE_TRACE=1
  interrupt_each_stage audit s
  interrupt_each_stage run --submission "$id" --again
  assert_equal "$(sort -u stages | xargs)" "admit-case align-numbers approve-plan check-package extract-claims fetch-mechanical investigate judge match-claims plan-canary recompute render-check report run-case run-engine synthesize"
}
test_an_interrupt_in_checking_or_signing_a_proof_leaves_a_packet_that_can_be_finished() {
  skip_unless_installed lean
  export XDG_CACHE_HOME="$TEST_ROOT/cache" REFEREE_TRACE=1
  openssl genpkey -algorithm ed25519 -out key.pem && openssl pkey -pubout -in key.pem -out key.pub
  interrupt_each_stage check-proof "$TEST_ROOT/samples/infinitely-many-primes" --sign-key key.pem
  assert_equal "$(sort -u stages | xargs)" "admit-case check-proof sign"
  assert_exit 0 referee replay "${stage##* }" --key key.pub
}

# Refusing must not take the memory or the time that the input would have.
run_with_limits() { prlimit --as=$((1500 << 20)) --cpu=20 "$@"; }
test_each_stated_limit_is_refused_under_a_cap_on_memory_and_time() {
  for name in big many paper deep long wide bomb; do create_study $name; done
  truncate -s 51G big/data.bin && assert_error_code source.too_large run_with_limits referee verify big
  (cd many && seq 2000 | xargs touch) && assert_error_code source.too_many_files run_with_limits referee verify many --max-files 2000
  mkdir -p "deep/$(printf 'd/%.0s' $(seq 101))" && assert_error_code source.too_deep run_with_limits referee verify deep
  truncate -s 10G huge.pdf huge.yaml && assert_error_code input.too_large run_with_limits referee verify paper --paper huge.pdf
  assert_exit 2 run_with_limits referee scan huge.pdf && assert_contains out 'limit of 100 MB'
  assert_error_code input.too_large run_with_limits referee verify paper --claims huge.yaml && assert_error_code input.too_large run_with_limits referee digest huge.yaml
  yes [ | head -n 3000000 | tr -d '\n' >nested && assert_error_code json.too_deep run_with_limits referee digest nested
  assert_exit 2 run_with_limits referee verify paper --claims nested && assert_contains err 64
  { echo crop,rain && seq 10001 | sed 's/.*/&,&/'; } >wide/data.csv && sed -i 's/~ rain/~ factor(rain)/' wide/claims.yaml
  assert_exit 1 run_with_limits referee verify wide && assert_contains out 'limit of 10000 columns'
  sed -i "s/~ rain/~ ($(seq -s + -f 'I(rain^%g)' 60))^60/" long/claims.yaml && assert_exit 1 run_with_limits referee verify long && assert_contains out 'limit of 10000 columns'
  truncate -s 300M bomb/zeros && python3 -m zipfile -c bomb.zip bomb && assert_exit 2 run_with_limits referee verify bomb.zip && assert_contains err '[zip.'
}
