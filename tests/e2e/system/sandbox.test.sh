# shellcheck shell=sh disable=SC2016 # single quotes hold code for the sandbox
# accounts: both

run_in_sandbox() { referee sandbox --json "$@"; }
is_running() { pgrep -f "^sleep $1\$" >/dev/null; }
is_gone() { ! is_running "$1"; }

test_code_runs_on_a_copy_and_may_write_there() {
  mkdir package && echo shipped >package/file
  assert_exit 0 run_in_sandbox --copy package -- sh -c 'cat file && echo changed >file && echo x >/tmp/x && echo y >~/y && echo z >/dev/stdout'
  assert_json '.stdout == "shipped\nz\n"'
  assert_equal "$(cat package/file)" shipped
}

test_code_cannot_read_a_planted_secret() {
  echo planted-secret >secret
  chmod 755 . && chmod 644 secret
  mkdir package && ln -s "$HOME/secret" package/link
  exec 7<secret
  assert_exit 0 run_in_sandbox --copy package -- sh -c "cat '$HOME/secret' link /proc/*/root$HOME/secret /proc/self/fd/7 /proc/1/fd/7 /etc/shadow; echo ran"
  assert_json '.stdout == "ran\n"'
}

test_code_gets_an_exact_environment() {
  export PLANTED=planted-secret
  assert_exit 0 run_in_sandbox -- env
  assert_json '.stdout | split("\n") | map(select(. != "") | split("=")[0]) | sort == ["HOME", "LANG", "LC_ALL", "PATH", "TMPDIR", "TZ", "USER"]'
  assert_exit 0 run_in_sandbox -- sh -c 'cat /proc/*/environ /proc/*/cmdline; true'
  assert_contains out LC_ALL
  assert_not_contains out planted-secret
}

test_code_cannot_write_outside() {
  mkdir -m 777 open && chmod 755 .
  assert_exit 0 run_in_sandbox -- sh -c "for place in '$HOME/open/x' /x /usr/x /etc/x /etc/passwd /dev/x /.referee/x /proc/sys/kernel/hostname; do
    if (echo x >\$place) 2>/dev/null; then echo wrote \$place; fi; done; if chmod 666 /dev/null; then echo chmod; fi"
  assert_json '.stdout == ""'
  [ ! -e open/x ] || fail "a file appeared outside"
}

test_code_has_no_privilege() {
  assert_exit 0 run_in_sandbox -- sh -c 'id -u; grep -E "^(Cap...|NoNewPrivs|Seccomp):" /proc/self/status'
  assert_json '.stdout | startswith("0\n") | not'
  assert_json '[.stdout | scan("Cap...:\t0{16}")] | length == 5'
  assert_json '.stdout | test("NoNewPrivs:\t1") and test("Seccomp:\t2")'
  assert_exit 1 run_in_sandbox -- unshare --user true
  assert_json '.stderr | test("not permitted")'
}

test_code_cannot_reach_a_loopback_listener() {
  start_in_background python3 -c '
import os, socket
server = socket.create_server(("127.0.0.1", 0))
open("port.new", "w").write(str(server.getsockname()[1]))
os.rename("port.new", "port")
while True: server.accept()'
  wait_until test -s port
  connect="import socket; socket.create_connection(('127.0.0.1', $(cat port)), 5)"
  assert_exit 0 python3 -c "$connect"
  assert_exit 1 run_in_sandbox -- python3 -c "$connect"
  assert_json '.stderr | test("ConnectionRefusedError")'
  assert_exit 0 run_in_sandbox -- sh -c 'tail -n +3 /proc/net/dev | cut -d : -f 1'
  assert_json '.stdout | gsub("\\s"; "") == "lo"'
}

test_code_cannot_open_a_socket_that_no_namespace_confines() {
  assert_exit 1 run_in_sandbox -- python3 -c 'import socket; socket.socket(socket.AF_VSOCK)'
  assert_json '.stderr | test("Address family not supported")'
}

test_nothing_outlives_a_run_that_ends() {
  assert_exit 0 run_in_sandbox -- sh -c "setsid sleep 7$$ >/dev/null 2>&1 & until pgrep -x sleep; do :; done"
  is_gone "7$$" || fail "a daemon survived"
}

test_nothing_outlives_a_killed_launcher() {
  export TMPDIR="$HOME"
  start_in_background referee sandbox -- sh -c "setsid sleep 8$$ & wait"
  wait_until is_running "8$$"
  kill -KILL $!
  wait_until is_gone "8$$"
}

test_time_is_limited_even_if_signals_are_ignored() {
  assert_exit 1 run_in_sandbox --timeout 0.5 -- sh -c "trap '' TERM INT HUP; exec >&- 2>&-; sleep 9$$"
  assert_json '.ending == "time-limit"'
  assert_contains err --timeout
  is_gone "9$$" || fail "it survived"
}

test_memory_is_limited_in_one_process() {
  assert_exit 0 run_in_sandbox --max-memory 100M -- python3 -c 'x = b"x" * (20 << 20)'
  assert_exit 1 run_in_sandbox --max-memory 100M -- python3 -c 'x = b"x" * (300 << 20)'
  assert_json '.stderr | test("MemoryError")'
}

test_memory_is_limited_in_total() {
  assert_exit 1 run_in_sandbox --max-memory 100M -- sh -c 'for i in 1 2 3 4; do python3 -c "import time; x = b\"x\" * (60 << 20); time.sleep(100)" & done; wait'
  assert_json '.ending == "memory-limit"'
  assert_exit 1 run_in_sandbox --max-memory 100M -- python3 -c 'import mmap, time; m = mmap.mmap(-1, 300 << 20); [m.write(b"x" * (1 << 20)) for _ in range(300)]; time.sleep(100)'
  assert_json '.ending == "memory-limit"'
  assert_exit 1 run_in_sandbox --max-memory 100M -- sh -c 'for place in /tmp /home /dev/shm; do head -c 60M /dev/zero >$place/x; done; sleep 100'
  assert_json '.ending == "memory-limit"'
}

test_forked_workers_are_not_charged_twice_for_shared_memory() {
  assert_exit 0 run_in_sandbox --max-memory 150M -- python3 -c '
import multiprocessing, time
x = b"x" * (60 << 20)
workers = [multiprocessing.Process(target=time.sleep, args=(0.5,)) for _ in range(4)]
[w.start() for w in workers]; [w.join() for w in workers]'
}

test_processes_are_limited() {
  assert_exit 0 run_in_sandbox --max-processes 10 -- python3 -c '
import os, time
made = 0
try:
    while made < 50:
        if os.fork() == 0: time.sleep(100)
        made += 1
except BlockingIOError: pass
time.sleep(0.2)
print(made)'
  assert_json '.stdout == "9\n"'
}

test_output_is_limited() {
  assert_exit 1 run_in_sandbox --max-output 10K -- yes
  assert_json '.ending == "output-limit" and (.stdout | length) == 10240'
  assert_exit 1 run_in_sandbox --max-output 10K -- sh -c 'head -c 11K /dev/zero >&2'
  assert_json '.ending == "output-limit"'
}

test_disk_is_limited() {
  assert_exit 0 run_in_sandbox --max-disk 4M -- sh -c 'head -c 3M /dev/zero >one'
  assert_exit 1 run_in_sandbox --max-disk 4M -- sh -c 'head -c 9M /dev/zero >one'
  assert_json '.ending == "disk-limit"'
  assert_exit 1 run_in_sandbox --max-disk 4M -- sh -c 'mkdir d; for i in 1 2 3; do head -c 3M /dev/zero >d/$i; done; chmod 0 d'
  assert_json '.ending == "disk-limit"'
  deleted='exec 3>a 4>b; rm a b; head -c 3M /dev/zero >&3; head -c 3M /dev/zero >&4; sleep 30'
  assert_exit 1 run_in_sandbox --max-disk 4M -- sh -c "$deleted"
  assert_json '.ending == "disk-limit"'
  if [ "$(id -u)" -ne 0 ]; then return; fi
  # As root is in a container.
  assert_exit 1 setpriv --bounding-set=-sys_ptrace --inh-caps=-sys_ptrace referee sandbox --json --max-disk 4M -- sh -c "$deleted"
  assert_json '.ending == "disk-limit"'
}

test_a_missing_program_is_told_from_one_that_fails() {
  assert_exit 1 run_in_sandbox -- no-such-program
  assert_json '.ending == "not-started"'
  assert_exit 1 run_in_sandbox -- sh -c 'exit 127'
  assert_json '.ending == "exited" and .exit_code == 127'
}

test_without_a_sandbox_nothing_runs() {
  assert_error_code sandbox.unavailable env PATH=/nowhere "$TEST_ROOT/referee" sandbox -- /bin/touch "$HOME/ran"
  assert_contains err "apt-get install bubblewrap"
  mkdir bin && printf '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n' >bin/bwrap && chmod +x bin/bwrap
  create_study s
  assert_error_code sandbox.unavailable env PATH="$HOME/bin:$PATH" referee audit s
  assert_contains err AppArmor
  [ ! -e ran ] || fail "it ran"
}

test_the_main_job_works_under_a_strict_umask() {
  umask 077
  create_registry
  advance_to_registered s
  assert_state '.status == "registered"'
}

test_what_code_leaves_behind_is_cleared_and_never_followed() {
  create_study s
  echo "slope 2.004762 planted-secret" >secret
  cat >s/fit.py <<PYTHON
import os
os.symlink("$HOME/secret", "result.txt"); os.mkfifo("pipe"); os.makedirs("locked/in"); os.chmod("locked", 0)
PYTHON
  assert_exit 1 referee audit s --json
  assert_json '.verdict == "unverifiable" and .run.exit_code == 0'
  assert_not_contains .referee planted-secret
  echo 'import os
for _ in range(3000): os.mkdir("d"); os.chdir("d")' >s/fit.py
  assert_exit 1 referee audit s --json
  assert_json '.run.ending == "disk-limit"'
  assert_equal "$(find .referee -name '.scratch-*')" ""
}
