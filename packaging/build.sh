#!/usr/bin/env bash
# Fills dist/ from the checkout, whose build/ must be up to date.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
# shellcheck source=packaging/scratch.sh
source packaging/scratch.sh

# quietly COMMAND...: shows the output only after a failure.
quietly() {
    "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2 && return 1; }
}

# auditwheel copies the libraries that the wheel needs into it, so their licences must go along.
add_licences() {
    local library package
    for library in $(ldd "$1"/loamspec/_core*.so | awk '$3 ~ /^\// { print $3 }'); do
        package=$(dpkg-query -S "*/$(basename "$(realpath "$library")")" | awk -F: 'NR == 1 { print $1 }')
        install -Dm644 "/usr/share/doc/$package/copyright" "$(echo "$1"/*.dist-info)/licenses/libraries/$package"
    done
}

python_packages() {
    quietly packaging/python.sh -m build --no-isolation --outdir "$scratch/built" .
    mv "$scratch"/built/*.tar.gz dist/
    quietly packaging/python.sh -m wheel unpack --dest "$scratch/wheel" "$scratch"/built/*.whl
    add_licences "$scratch"/wheel/*
    quietly packaging/python.sh -m wheel pack --dest-dir "$scratch/built" "$scratch"/wheel/*
    quietly packaging/python.sh -m auditwheel repair --wheel-dir dist "$scratch"/built/*.whl
}

r_package() {
    sed -i "s/^Version: .*/Version: $(cat VERSION)/" r/DESCRIPTION
    (cd dist && quietly R CMD build "$root/r")
}

debian_package() {
    quietly cpack --config build/CPackConfig.cmake -B "$scratch/debian"
    mv "$scratch"/debian/*.deb dist/
}

rm -rf dist
mkdir dist
python_packages
r_package
debian_package
ls -1 dist/*
