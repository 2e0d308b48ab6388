#!/bin/sh
# The wheel's `sandur` command. The program lies inside the package; starting Python to find it would be slow.
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in
  /*) bin=${self%/*} ;;
  *) bin=$PWD/$self bin=${bin%/*} ;;
esac

# The second place is that of `pip install --target`.
for program in "$bin"/../lib*/python3*/*-packages/sandur/bin/sandur "$bin"/../sandur/bin/sandur; do
  # --master starts python3, which must be this environment's.
  [ -x "$program" ] && PATH=$bin${PATH:+:$PATH} exec "$program" "$@"
done
echo "Error: $0 has no sandur package beside it. Install the wheel again, in a virtual environment." >&2
exit 1
