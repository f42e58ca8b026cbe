# shellcheck shell=sh
# Runs a plan's steps whether or not they fail, and writes the trace that tools/audit/run-case/trace.hpp defines.
trace_directory=/capture/trace
exec >>"$trace_directory/stdout" 2>>"$trace_directory/stderr"
event_number=0

# write_event KIND JSON
write_event() {
  while event_number=$((event_number + 1)) && [ -e "$trace_directory/$event_number" ]; do :; done
  printf '{"%s": %s, "output_offsets": [%s, %s]}\n' "$1" "$2" "$(wc -c <"$trace_directory/stdout")" "$(wc -c <"$trace_directory/stderr")" >"$trace_directory/$event_number"
}

# run_step INDEX COMMAND...
run_step() {
  write_event begin "{\"step\": $1}"
  shift
  export REFEREE_STATEMENT="$event_number"
  "$@"
  write_event end "{\"statement\": $REFEREE_STATEMENT, \"exit_code\": $?}"
}
