#!/usr/bin/env bash
# The findings in bugs.cu are exactly those that it marks, and the reports say so in every format.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

source='défaut <b>.cu'
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$here/bugs.cu"; } >"$source"
anywarp-cc --for-check "$source" -o bugs
status_of() { "$@" 2>report && echo 0 || echo $?; }

prints 1 status_of anywarp check --json all.json --sarif all.sarif sh -c './bugs && ./bugs stuck'
python3 - "$source" <<'END'
import json, re, sys
lines = open(sys.argv[1], encoding="utf-8").read().splitlines()[1:]
marked = {(kind, number) for number, line in enumerate(lines, 2)
          for kind in (re.findall(r"// ([a-z -]+)$", line) or [""])[0].split()}
findings = json.load(open("all.json"))["findings"]
context = re.compile("(allocated|freed|launched) here|the value is used|called from here")
found = {(finding["kind"], place["line"]) for finding in findings for place in finding["locations"]
         if not context.match(place["label"]) or finding["kind"] == "leak"}
assert found == marked, f"missed {sorted(marked - found)}, invented {sorted(found - marked)}"
million = [f["count"] for f in findings if f["kernel"] == "count_plainly"]
assert len(million) == 1 and million[0] > 1000000, million
results = json.load(open("all.sarif"))["runs"][0]["results"]
assert [r["ruleId"] for r in results] == [f["kind"] for f in findings]
assert results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "d%C3%A9faut%20%3Cb%3E.cu"
END
has "error: 4-byte read just past the end of the 16-byte __shared__ variable 'first' \[out-of-bounds\]" report
has '^ +[0-9]+ \|   int sum = data\[-1\];' report
has 'read by thread 0 of block 0$' report
has 'likely fix: ' report

printf '# known\r\nrace *\r\n  * stray_*\r\nleak %s:*\r\n' "$source" >some
prints 1 status_of anywarp check --suppressions some ./bugs
lacks '\[(race|leak)\]|in kernel stray_' report
has '\[barrier-divergence\]' report
echo '* *' >all
prints 0 status_of anywarp check --suppressions=all ./bugs
has 'no findings, [0-9]+ suppressed' report

echo 'races *' >wrong
refuses "wrong:1: 'races' is not" anywarp check --suppressions wrong ./bugs
refuses 'must be a number' anywarp check --seed x ./bugs
refuses 'does not look like one' anywarp check --json "$source" ./bugs
refuses 'nothing used' anywarp check true
no_temporary_files
