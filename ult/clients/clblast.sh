#!/bin/bash
# Runs some of CLBlast's test programs, or all of them. Each compares with the host's BLAS.
#
# Run it as `gantry run -- ult/clients/clblast.sh [ROUTINE...]`, as in `xaxpy xgemm`.
set -euo pipefail

programs=("${@/#//usr/bin/clblast_test_}")
[ $# != 0 ] || programs=(/usr/bin/clblast_test_*)

failures=0
for program in "${programs[@]}"; do
    verdict=passed
    report=$("$program" -q 2>&1) || verdict=FAILED
    # A kernel that does not build counts as skipped, and is marked with a backslash.
    cases=$(awk '/test\(s\) passed/ { sum += $1 } END { print sum + 0 }' <<<"$report")
    if [ "$cases" = 0 ] || grep -v -e '->' <<<"$report" | grep -F $'\\\e' >/dev/null; then
        verdict=FAILED
    fi
    echo "${program##*_}: $cases cases, $verdict"
    [ "$verdict" = passed ] || failures=$((failures + 1))
done
[ "$failures" = 0 ]
