#!/usr/bin/env bash
# anywarp's other commands, and its answers to mistakes.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

anywarp info >report
has '^Device .*CPU' report
has '^SIMD +[0-9]+ lanes' report
has "^Cache +$ANYWARP_CACHE_DIR" report
ANYWARP_DEVICE=abacus refuses 'ANYWARP_DEVICE.*abacus' anywarp info

tools=$(dirname "$(command -v anywarp)")
PATH=/usr/bin:/bin prints "$tools/anywarp-cc" "$tools/anywarp" run sh -c 'command -v anywarp-cc'
prints '--help a.cu' anywarp run -- printf '%s %s' --help a.cu

echo 'int main() { return missing; }' >bad.cu
refuses '^bad.cu:1:21: error' anywarp run bad.cu
refuses 'arguments go after --' anywarp run bad.cu 100
refuses 'use anywarp-cc' anywarp run -c bad.cu
refuses 'cannot read missing.cu' anywarp run missing.cu
refuses 'cannot run no-such-command' anywarp run no-such-command
refuses 'needs a source file or a command' anywarp run
refuses 'juggle' anywarp juggle
