#!/usr/bin/env bash
# usage: tools/cached.sh NAME COMMAND FILE...
#
# Links .deps/NAME to a folder in the user's cache. COMMAND fills that folder, which it finds in $dest, unless
# some checkout has run the same command with the same files before.
set -euo pipefail
name=$1 command=$2
shift 2

cache=${XDG_CACHE_HOME:-$HOME/.cache}/sandur/deps
key=$({ echo "$command"; cat /dev/null "$@"; } | sha256sum | cut -c 1-12)
export dest=$cache/$name-$key
mkdir -p "$cache" .deps

exec 9> "$dest.lock"
flock 9
if [ ! -e "$dest.used" ] || [ ! -d "$dest" ]; then
  rm -rf "$dest" "$dest.used"
  bash -euo pipefail -c "$command" 9>&-
  # Make room: whatever no checkout has asked for in 30 days goes.
  find "$cache" -maxdepth 1 -name "$name-*.used" -mtime +30 | while read -r stamp; do
    rm -rf "$stamp" "${stamp%.used}" "${stamp%.used}.lock"
  done
fi
touch "$dest.used"
if [ "$(readlink ".deps/$name")" != "$dest" ]; then
  rm -rf ".deps/$name"
  ln -s "$dest" ".deps/$name"
fi
