#!/usr/bin/env bash
# anywarp json, on what Python, jq and people write that is not one JSON document.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

# advises OPTIONS OUTPUT TEXT: the error ends in those options, and with them, minify writes that.
advises() {
  printf '%b' "$3" >input.json
  refuses ", pass $1\$" anywarp json validate input.json
  refuses ", pass $1\$" anywarp json minify - <input.json
  local options
  read -ra options <<<"$1"
  prints '' anywarp json validate "${options[@]}" input.json
  prints "$2" anywarp json minify "${options[@]}" input.json
}

advises --allow-nan '[NaN,Infinity,-Infinity]' '[NaN, Infinity, -Infinity]\n'
refuses 'byte 1, line 1: NaN is not' anywarp json validate input.json
prints $'NaN\nInfinity\n-Infinity' anywarp json get '/*' --allow-nan input.json
refuses 'byte 4, line 2: -Infinity is not' anywarp json validate - <<<$'[1,\n-Infinity]'
refuses "Python's spelling of NaN, Infinity or -Infinity\$" anywarp json validate --allow-nan - <<<nan
refuses 'line 2: Infinity is not.*pass --allow-nan$' anywarp json validate --lines - <<<$'1\nInfinity'
refuses 'or double$' anywarp json validate --lines - <<<1e999

refuses 'byte 11, line 2: a comment starts.*comments$' anywarp json minify - <<<$'{\n  "a": 1 // "]\n}'
refuses 'byte 3, line 2: a comment starts.*comments$' anywarp json validate - <<<$'{}\n/* { */'
prints $'1\n2' anywarp json minify --lines --skip-bad - <<<$'1\n// "[\n2' 2>errors
has 'byte 2, line 2: a comment' errors

advises --lines $'{}\n1' '{}\n\n1\n'
advises '--lines --allow-nan' $'NaN\n1' 'NaN\n1\n'
advises --concatenated $'1\n2\n[3]' '1\n2\n[\n  3\n]\n'
advises --concatenated $'{}\n[]\n"a"\n1\n2' '{}[]"a"1 2'
advises '--concatenated --allow-nan --round-big-integers' $'[NaN]\n1e+20' \
  '[\n  NaN\n]\n100000000000000000000\n'
advises --concatenated $'{"a":1}\n{"a":2}' '\xef\xbb\xbf{\r\n  "a": 1\r\n}\r\n{\r\n  "a": 2\r\n}\r\n'
prints $'1\n2' anywarp json get /a --concatenated input.json
refuses 'note.*pass --concatenated$' anywarp json validate --lines - <input.json
prints '' anywarp json validate --lines --concatenated input.json
refuses excludes anywarp json validate --lines --concatenated --skip-bad input.json
prints '' anywarp json minify --concatenated /dev/null

# Broken files get no promise that an option will read them.
refuses 'complete value$' anywarp json validate - <<<$'{}\n]'
printf '{"a":1}\n{"a":\n{"a":3}\n{"a":4}\n' >cut.jsonl
refuses 'with --lines, the next fault is at byte 13, line 2' anywarp json validate cut.jsonl
refuses '^anywarp' anywarp json validate --lines cut.jsonl
refuses 'byte 13, line 2: the text ends inside' anywarp json validate --lines cut.jsonl
printf '[\n  1\n]\n[\n  2,\n]\n' >comma.json
refuses 'with --concatenated, the next fault is at byte 15, line 6' anywarp json validate comma.json
refuses 'byte 15, line 6: a trailing comma' anywarp json minify --concatenated comma.json
prints '[1]' bash -c '! anywarp json minify --concatenated comma.json 2>/dev/null'

# A pipe that is longer than what is read ahead.
prints "$(seq 200000)" anywarp json get /0 --concatenated <(printf '[\n  %d\n]' $(seq 200000))
