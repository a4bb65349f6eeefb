#!/usr/bin/env bash
# A library's work faults in a plain run, and takes part in `anywarp check` and `anywarp profile`.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

cp "$here/watched.cu" .
anywarp-cc --for-check watched.cu -lcublas -o watched
prints cudaSuccess ./watched none
prints cudaErrorIllegalAddress ./watched overrun 2>errors
has 'cublasSaxpy: x needs 23996 bytes from byte 0 of a 12000-byte allocation' errors
prints cudaErrorIllegalAddress ./watched host 2>errors
has 'cublasSaxpy: x is plain host memory' errors

prints cudaSuccess anywarp check ./watched none 2>report
# shellcheck disable=SC2016
anywarp check --json all.json sh -c \
  'for one in unwritten streams early overrun host freed dropped; do ./watched $one; done' \
  >output 2>report && fail 'no findings'
python3 - <<'EOF' || fail "$(cat report)"
import json, re
lines = open("watched.cu").read().splitlines()
marked = {(mark[1], number) for number, line in enumerate(lines, 1)
          if (mark := re.search(r"; +// ([a-z-]+)$", line))}
found = {(finding["kind"], place["line"]) for finding in json.load(open("all.json"))["findings"]
         for place in finding["locations"] if not re.match("(allocated|launched|freed) here", place["label"])}
assert found == marked, f"missed {sorted(marked - found)}, invented {sorted(found - marked)}"
EOF
has 'read by cublasSaxpy' report

anywarp profile --json profile.json ./watched none >output 2>report
has '^ +2 .* cublasSaxpy$' report
python3 - <<'EOF'
import json
[axpy] = json.load(open("profile.json"))["library_calls"]
assert (axpy["calls"], axpy["bytes_read"], axpy["bytes_written"]) == (2, 36000, 18000), axpy
EOF
