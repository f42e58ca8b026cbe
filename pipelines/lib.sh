# shellcheck shell=sh
# The functions of all pipelines. Source it with the pipeline's own arguments still in "$@".
set -eu

# A pipeline that was started directly restarts through `referee`, which admits the build.
if [ -z "${REFEREE_ADMITTED_BUILD:-}" ]; then exec "${0%/*}/../referee" "${0##*/}" "$@"; fi
tool_directory=${0%/*/*}/tools

# run_stage TOOL ARGUMENTS...: run one tool. If REFEREE_TRACE is set, first print the equivalent command.
run_stage() {
  if [ -n "${REFEREE_TRACE:-}" ]; then echo "+ referee tool $*" >&2; fi
  tool=$1
  shift
  "$tool_directory/$tool" "$@"
}

# has_flag FLAG ARGUMENTS...: succeed if FLAG is among ARGUMENTS.
has_flag() {
  flag=$1
  shift
  for argument; do
    if [ "$argument" = "$flag" ]; then return 0; fi
  done
  return 1
}

# get_flag_value FLAG ARGUMENTS...: print the last value of FLAG, which is the one that the tools use.
get_flag_value() {
  flag=$1 value=
  while [ $# -gt 1 ]; do
    shift
    case $1 in
      "$flag") value=${2:-} ;;
      "$flag"=*) value=${1#*=} ;;
    esac
  done
  printf %s "$value"
}

# forward_help "TOOL [OPTIONS]" ARGUMENTS...: on --help, print the help of TOOL, which parses the pipeline's options.
forward_help() {
  first_tool=$1
  shift
  # shellcheck disable=SC2086 # TOOL and OPTIONS are separate words
  if has_flag --help "$@" || has_flag -h "$@"; then exec "$tool_directory/"$first_tool --help; fi
}

# admit_source PACKET: pin the source and read its claims. If the input is rejected, remove PACKET.
admit_source() {
  run_stage admit-case --packet "$1" && run_stage extract-claims --packet "$1" && return 0
  status=$?
  if [ "$status" -eq 2 ]; then rm -rf -- "$1" "${1%/*}/.referee-paths/${1##*/}.json"; fi
  return "$status"
}

# uses_language_model ARGUMENTS...
uses_language_model() {
  for argument; do
    case ${argument%%=*} in --read-with | --recorded | --require-live) return 0 ;; esac
  done
  return 1
}

# plan_run PACKET
plan_run() {
  run_stage investigate --packet "$1"
  run_stage approve-plan --packet "$1"
}

# run_code PACKET ARGUMENTS...: run-case writes no run.json for as long as it requests more libraries.
run_code() {
  plan_run "$1"
  if has_flag --install-dependencies "$@"; then run_stage find-dependencies --packet "$1"; fi
  until [ -e "$1/run.json" ]; do
    if has_flag --install-dependencies "$@"; then
      run_stage lock-dependencies --packet "$1"
      run_stage build-environment --packet "$1"
    fi
    run_stage run-case --packet "$1" >/dev/null
  done
  run_stage match-claims --packet "$1"
  run_stage align-numbers --packet "$1"
}

# run_step PACKET NAME: run the code again, and record which of the aligned values changed.
run_step() {
  run_stage run-case --packet "$1" --step "$2"
  run_stage align-numbers --packet "$1" --step "$2"
}

# rerun_code PACKET: run each step that plan-canary prints.
rerun_code() {
  reruns=$(run_stage plan-canary --packet "$1")
  for rerun in $reruns; do
    run_step "$1" "$rerun"
    if [ "$rerun" = canary ]; then run_stage recompute --packet "$1" --step canary; fi
  done
  reruns=$(run_stage plan-canary --packet "$1" --step all-columns)
  for rerun in $reruns; do run_step "$1" "$rerun"; done
}

# judge_and_report PACKET: `serve` sets REFEREE_NO_FLAG_HINTS.
judge_and_report() {
  run_stage judge --packet "$1"
  run_stage report --packet "$1" ${REFEREE_NO_FLAG_HINTS:+--no-flag-hints}
}

# sign_packet [PACKET]: sign with the key from --sign-key, if there is one. Without PACKET, only check the key.
sign_key=
case $* in *--sign-key*) sign_key=$(get_flag_value --sign-key "$@") ;; esac
sign_packet() {
  if [ -n "$sign_key" ]; then run_stage sign --sign-key "$sign_key" ${1:+--packet "$1"} >/dev/null; fi
}

# A stage ends when its pipeline does. Under --json, one that fails also prints its error on descriptor 3.
export REFEREE_PIPELINE=text
if has_flag --json "$@"; then
  REFEREE_PIPELINE=json
  exec 3>&1
fi
