#!/usr/bin/env bash
# Prints the browser that the report's tests drive, after installing Debian's Chromium if there is none.
set -euo pipefail

for name in "${SANDUR_BROWSER:-}" chromium chromium-browser google-chrome; do
  if command -v "$name"; then exit; fi
done

if ! command -v apt-get >/dev/null; then
  echo "The report's tests need Chromium or Chrome. Install one, or set SANDUR_BROWSER to its path." >&2
  exit 1
fi
echo "Installing Chromium for the report's tests." >&2
as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$(id -u)" != 0 ]; then as_root=(sudo "${as_root[@]}"); fi
"${as_root[@]}" apt-get update -qq >&2
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends chromium fonts-liberation >/dev/null
command -v chromium
