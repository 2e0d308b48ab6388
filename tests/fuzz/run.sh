#!/usr/bin/env bash
# usage: tests/fuzz/run.sh NAME SECONDS    Runs one fuzzer on the inputs of make_seeds.py, and adds to those.
set -euo pipefail
log=build/fuzz/$1.log
if "build/debug/bin/$1_fuzzer" "build/fuzz/$1" -seed=1 -max_total_time="$2" -timeout=60 -rss_limit_mb=2048 \
  -max_len=32768 -artifact_prefix="build/fuzz/$1-" > "$log" 2>&1; then
  echo "$1: $(tail -n 1 "$log")"
else
  tail -n 80 "$log"
  exit 1
fi
