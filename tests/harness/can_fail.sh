#!/usr/bin/env bash
# The checks that all other tests rely on do fail when they should.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

echo present >file
lacks absent file
refuses "'present' in file" lacks present file
refuses 'there is no file missing' lacks anything missing
refuses "no 'absent' in file" has absent file

cat >wrong.cu <<'END'
#include "expect_in_kernels.h"
__global__ void expect_true(bool holds) { EXPECT(holds); }
int main(int, char** arguments) {
  const char fault = arguments[1][0];
  EXPECT(fault != 'h');
  EXPECT_OR_SAY(fault != 's', "the value is %d", 42);
  OK(cudaSetDevice(fault == 'c' ? -1 : 0));
  if (fault != 'u') expect_true<<<1, 1>>>(fault != 'k');
  return verdict();
}
END
anywarp-cc "-I$here" wrong.cu -o wrong
prints PASS ./wrong none
run_with() { ./wrong "$1" >&2; }
refuses '^FAIL wrong.cu:5: on the host' run_with host
refuses '^FAIL wrong.cu:6: the value is 42' run_with saying
refuses '^FAIL wrong.cu:7: expected cudaSuccess, not cudaErrorInvalidDevice' run_with call
refuses '^FAIL line 2, thread 0' run_with kernel
refuses '^FAIL$' run_with unchecked
