#!/usr/bin/env bash
# anywarp json, on files as people save them.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

file='mes données.json'
printf '\xef\xbb\xbf{ "a" : [ {"n": 1.50, "t": [1, 2]}, {"n": "\\u00e9"} ],\r\n "": 1e2 }\r\n' >"$file"
prints '' anywarp json validate "$file"
prints '{"a":[{"n":1.5,"t":[1,2]},{"n":"é"}],"":100.0}' anywarp json minify "$file"
prints '[1,2]' anywarp json get /a/0/t - <"$file"
prints 100.0 anywarp json get / "$file"
prints $'1.5\n"é"' anywarp json get '/a/*/n' "$file"
prints $'[1,2]\nnull' anywarp json get '/a/*/t/*' "$file"
refuses "nothing at '/a/2'" anywarp json get /a/2 "$file"
refuses 'start with a slash' anywarp json get a "$file"

refuses 'byte 4, line 2: a trailing comma' anywarp json validate - <<<$'[1,\n]'
refuses 'byte 0.*UTF-16' anywarp json minify <(iconv -t UTF-16 <<<'[1]')
refuses 'byte 0.*no value' anywarp json validate /dev/null
refuses 'pass --lines' anywarp json validate - <<<$'{}\n{}'
refuses 'cannot open absent.json' anywarp json validate absent.json
refuses 'cannot read \.' anywarp json validate .
refuses 'cannot write' bash -c "anywarp json minify '$file' >/dev/full"
refuses 'too large' anywarp json minify - <<<100000000000000000000
prints 1e+20 anywarp json minify --round-big-integers - <<<100000000000000000000
truncate -s 17G huge.json
refuses 'at most 16 GiB' anywarp json validate huge.json

printf '{"n": 1}\r\n\r\n{"n": "open\r\n{"m": 2}\n  \n{"n": 3}' >log.jsonl
refuses 'byte 23, line 3: a string is not closed' anywarp json validate --lines log.jsonl
refuses 'line 3' anywarp json minify --lines log.jsonl
prints $'1\nnull\n3' anywarp json get /n --lines --skip-bad log.jsonl 2>errors
has 'skipped: log.jsonl: byte 23' errors
prints '' anywarp json minify --lines /dev/null
prints $'[1]\nnull\n[3]' anywarp json get '/a/*' --lines - <<<$'{"a":[1]}\n{"a":"x"}\n{"a":[3]}'
prints 2 anywarp json minify --lines --skip-bad <(printf '\0\0\0\0001\n2\n')
refuses 'line 2: a byte order mark' anywarp json validate --lines <(printf '1\n\xef\xbb\xbf2\n')
