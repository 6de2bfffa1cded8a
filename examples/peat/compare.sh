#!/usr/bin/env bash
# Trains the 22 models of Teickner and Knorr (2022) into the current folder, and writes comparison.csv.
# Any arguments are further options of `loamspec train`.
set -euo pipefail
here=$(dirname "$0")
baseline=resample:650:4000:1:linear,rubberband:hyperspec,normalise
further=("$@")
models=()

# train NAME PREDICTORS OPTION...
train() {
    echo "Training $1" >&2
    loamspec train "$here/library.csv.gz" --lab "$here/lab.csv" --preset teickner2022 --quiet \
        --steps "$baseline,$2" "${@:3}" ${further[@]+"${further[@]}"} -o "$1.loam"
    models+=("$1.loam")
}

for pair in holocellulose:carb klason_lignin:arom15arom16; do
    content=${pair%:*}
    rows=(--property "$content" --where "exclude_$content=0")
    for family in gaussian beta; do
        train "$content-$family" "peaks:${pair#*:}" "${rows[@]}" --family "$family" --prior normal:2.5
    done
    for sd in 2.5 1 0.5; do
        train "$content-peaks_sd$sd" peaks "${rows[@]}" --prior "normal:$sd"
    done
    for width in 10 20 30 50 100; do
        train "$content-horseshoe_$width" "bin:$width" "${rows[@]}"
    done
done
train holocellulose_with_minerals-peaks_sd0.5 peaks --property holocellulose --prior normal:0.5
train holocellulose_with_minerals-horseshoe_20 bin:20 --property holocellulose

loamspec compare "${models[@]}" --quiet --pointwise pointwise.csv -o comparison.csv
