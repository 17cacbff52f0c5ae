#!/bin/bash
# Has hashcat pass its self-test in some modes, and then crack each mode's example hash.
#
# Run it as `gantry run -- ult/clients/hashcat.sh [MODE...]`.
set -euo pipefail

modes=("$@")
if [ $# = 0 ]; then
    modes=(0 20 100 200 400 500 900 1000 1100 1400 1450 1500 1700 1800 3000 3200 5500 5600 6000 6100
        6900 7400 7500 8900 10000 10400 11500 11700 12000 13100 14000 17400 22000 25700 26401)
fi

# A fresh folder for its cache of binaries, so that every kernel is built from source.
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work XDG_DATA_HOME=$work

failures=0
for mode in "${modes[@]}"; do
    example=$(hashcat --hash-info --hash-type "$mode" --machine-readable)
    grep -oP '"example_hash": "\K[^"]*' <<<"$example" >"$work/hash"
    password=$(grep -oP '"example_pass": "\K[^"]*' <<<"$example")
    # A failed self-test stops hashcat, since nothing here forces it on.
    if hashcat --hash-type "$mode" --attack-mode 3 --potfile-disable --quiet --session "gantry-$$" \
        --outfile "$work/$mode" --outfile-format 2 "$work/hash" "?a${password:1}" >"$work/log" 2>&1 &&
        [ -s "$work/$mode" ]; then
        echo "mode $mode: cracked"
    else
        echo "mode $mode: FAILED"
        cat "$work/log"
        failures=$((failures + 1))
    fi
done
[ "$failures" = 0 ]
