#!/bin/sh
# Behaves as a program of the CTS does, with a test for each way of ending.

for test in "$@"; do :; done

report() {
    printf '{"results": {"%s": "%s"}}' "$test" "$1" >"$CL_CONFORMANCE_RESULTS_FILENAME"
}

case "$test" in
--list) printf '\t%s\n' ok_passes ok_skips fails crashes_at_exit hangs says_nothing ;;
ok_passes) echo "$GANTRY_TARGET $* $(cat "$OCL_ICD_VENDORS"/*.icd)" && report pass ;;
ok_skips) report skip ;;
fails) report fail && exit 1 ;;
crashes_at_exit) report pass && kill -KILL $$ ;;
hangs) exec sleep 600 ;;
esac
