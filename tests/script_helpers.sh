# shellcheck shell=bash
# For tests that are shell scripts. Each runs in an empty folder, with the built tools on PATH.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "FAIL at line $LINENO: $BASH_COMMAND" >&2' ERR
mkdir "$scratch/work" "$scratch/tmp"
cd "$scratch/work"
export TMPDIR=$scratch/tmp ANYWARP_CACHE_DIR=$scratch/cache ANYWARP_DEVICE=cpu

fail() {
  echo "FAIL at line ${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

# prints TEXT COMMAND...: the command succeeds, and that is all its output.
prints() {
  local output
  output=$("${@:2}") || fail "status $? from ${*:2}"
  [[ $output == "$1" ]] || fail "'$output' is not '$1'"
}

# refuses PATTERN COMMAND...: the command exits with 1, and one line of its errors matches.
refuses() {
  local status=0 errors
  errors=$("${@:2}" 2>&1 >/dev/null) || status=$?
  ((status == 1)) || fail "status $status from ${*:2}: $errors"
  [[ $(grep -cE -- "$1" <<<"$errors") == 1 ]] || fail "not exactly one '$1' in: $errors"
}

# needs PROGRAM: without it, the test shows as skipped.
needs() { command -v "$1" >/dev/null || exit 77; }

has() { grep -qE -- "$1" "$2" || fail "no '$1' in $2: $(head -c 4000 "$2")"; }

lacks() {
  [[ -e $2 ]] || fail "there is no file $2"
  if grep -E -- "$1" "$2"; then fail "'$1' in $2"; fi
}

no_temporary_files() { prints "" ls -A "$TMPDIR"; }
