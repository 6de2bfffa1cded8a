# shellcheck shell=bash
# Sourced: makes $scratch, an empty folder outside the checkout, where all that follows keeps its files.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export TMPDIR=$scratch CMAKE_GENERATOR=Ninja

# Each package compiles the same core two folders below its sources. With relative paths, ccache does it once.
if command -v ccache >/dev/null; then
    export CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=1
fi
