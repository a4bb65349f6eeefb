#!/usr/bin/env bash
# A compile that keeps a terminal waiting says so. One of its dump files is a pipe, which holds it up
# until it has spoken.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"
needs script

cat >held.cu <<'END'
extern "C" __global__ void held() {}
int main() {
  held<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
END
anywarp-cc held.cu -o held
mkdir -p {piped,terminal}/held.32x1x1
mkfifo {piped,terminal}/held.32x1x1/code.s

ANYWARP_DUMP=piped ./held 2>errors &
piped=$!
ANYWARP_DUMP=terminal script -qefc ./held screen </dev/null >/dev/null &
until grep -qs 'anywarp: compiling kernel held for the CPU' screen; do
  kill -0 $!
  sleep 0.1
done
cat {piped,terminal}/held.32x1x1/code.s >/dev/null
wait $!
wait $piped
prints "" cat errors
