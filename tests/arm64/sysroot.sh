#!/usr/bin/env bash
# sysroot.sh FOLDER PACKAGE...: unpacks Debian's ARM64 build of the packages, and of what they need, in the folder.
# apt keeps its lists for this in a scratch folder, so the machine's own packages are not touched.
set -euo pipefail
sysroot=$1
packages=("${@:2}")
[[ $(cat "$sysroot/packages" 2>/dev/null) != "${packages[*]}" ]] || exit 0

echo "Unpacking for ARM64 in $sysroot: ${packages[*]}" >&2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{lists,archives}/partial
touch "$scratch/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State="$scratch" -o Dir::State::status="$scratch/status" -o Dir::Cache="$scratch" -o Debug::NoLocking=1)
"${apt[@]}" update
"${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}"

rm -rf "$sysroot"
mkdir -p "$sysroot"
for archive in "$scratch"/archives/*.deb; do dpkg-deb -x "$archive" "$sysroot"; done
# Links to absolute paths must stay inside, and no installer has run to choose OpenBLAS as the BLAS.
find "$sysroot" -type l -lname '/*' | while read -r link; do ln -sfn "$sysroot$(readlink "$link")" "$link"; done
libraries=$sysroot/usr/lib/aarch64-linux-gnu
ln -sf "$libraries"/openblas-pthread/lib*.so* "$libraries"
for name in openblas blas lapack; do
    ln -sf "$libraries/openblas-pthread/pkgconfig/openblas.pc" "$libraries/pkgconfig/$name.pc"
done
echo "${packages[*]}" >"$sysroot/packages"
