#!/usr/bin/env bash
# Installs each package outside the checkout, from dist/ and from the last commit, and tests it there.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=packaging/scratch.sh
source packaging/scratch.sh
packaging/python.sh -m pytest -q -rs --durations=5 tests/packages "$@"
