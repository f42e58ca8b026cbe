# shellcheck shell=sh

referee serve --port 0 --audits-per-minute 100000 --audits-per-day 100000 --scans-per-minute 100000 --scans-per-day 100000 >url &
server=$!
trap 'kill $server' EXIT
while [ ! -s url ]; do sleep 0.1; done
url=$(cat url)
measure "Ask the server for its health, with curl" 50 "curl -sf $url/api/health" true
measure "Audit the California sample through it" 20 "curl -sfX POST $url/api/audits/real-world" true
for round in 1 2; do
  answers=$(python3 "$TESTS/e2e/load.py" "${url##*:}" 30 | jq add)
  echo "| The server after round $round of 200 clients for 30 s ($answers requests) | | $(awk '/VmRSS/ { print int($2 / 1024) }' /proc/$server/status) |"
done
