#!/usr/bin/env bash
# Runs a Python from conda-forge that has the tools to build, check and test the Python package.
set -euo pipefail

home="${XDG_CACHE_HOME:-$HOME/.cache}/loamspec/python"
packages=(python=3.12 auditwheel mypy numpy pandas pandas-stubs patchelf pip pytest python-build
    scikit-build-core scikit-learn wheel)

if [[ $(cat "$home/wanted" 2>/dev/null) != "${packages[*]}" ]]; then
    echo "Installing with micromamba: ${packages[*]}" >&2
    micromamba "$([[ -d $home/conda-meta ]] && echo install || echo create)" -y -q -p "$home" -c conda-forge \
        "${packages[@]}" >&2
    echo "${packages[*]}" >"$home/wanted"
fi
PATH="$PATH:$home/bin" exec "$home/bin/python" "$@"
