#!/bin/sh
# Runs the tests' Python on its arguments, or skips the test if that Python has no PyTorch. This is
# asked now and not as the build is configured, since `./dev test` may install PyTorch in between.
set -eu
if ! "$PADDOCK_PYTHON" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))'; then
    echo "skipped: $PADDOCK_PYTHON has no PyTorch"
    exit 77
fi
exec "$PADDOCK_PYTHON" "$@"
