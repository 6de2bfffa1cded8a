#!/usr/bin/env bash
# Trains on 618 real soils, predicts 207 others and compares with their laboratory values.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/build:$PATH"
data=examples/nirsoil
out=build/demo
mkdir -p "$out"

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

recipe=(--lab "$data/lab.csv" --property "carbon_pct,nitrogen_g_kg,cec_meq_100g" --axis nm --signal absorbance)
show loamspec train "$data/library.csv.gz" "${recipe[@]}" -o "$out/wallonia.loam"
show loamspec predict "$out/wallonia.loam" "$data/new.csv.gz" --digits 4 -o "$out/predictions.csv" \
    --report "$out/report.html"
show head -n 4 "$out/predictions.csv"
show loamspec validate "$data/library.csv.gz" "${recipe[@]}" --test "$data/new.csv.gz" \
    --test-lab "$data/new_lab.csv" --digits 3 --quiet

printf '\nOpen the report in a browser: %s\n' "$PWD/$out/report.html"
