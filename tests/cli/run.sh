#!/usr/bin/env bash
# anywarp run passes everything through, and rebuilds exactly when it must.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

mkdir early late
echo '#define WORD "old"' >late/word.h
cat >'my program.cu' <<'END'
#include <signal.h>
#include <stdio.h>
#include <word.h>
__global__ void greet() { printf("%s %d", WORD, NUMBER); }
int main(int argc, char** argv) {
  if (argc == 2 && argv[1][0] == 'k') raise(SIGKILL);
  if (argc == 2) return atoi(argv[1]);
  greet<<<1, 1>>>();
  cudaDeviceSynchronize();
  for (int i = 1; i < argc; ++i) printf(" [%s]", argv[i]);
  if (argc > 1) putchar(getchar());
}
END

# With -v, each build shows its commands.
run() { anywarp run -v -Iearly,late -DNUMBER="${number:-1}" 'my program.cu' "$@" 2>commands; }
status_of() { "$@" && echo 0 || echo $?; }

prints 'old 1' run
has clang commands
prints 'old 1 [a b] [--] [-h]x' run -- 'a b' -- -h <<<x
lacks clang commands
prints 7 status_of run -- 7
prints 137 status_of run -- kill

touch -r late/word.h stamp
echo '#define WORD "new"' >late/word.h
touch -r stamp late/word.h
prints 'new 1' run
echo '#define WORD "early"' >early/word.h
prints 'early 1' run
number=2 prints 'early 2' run

find "$ANYWARP_CACHE_DIR" -name '*.program' -exec truncate -s 1000 {} +
prints 'early 1' run
ANYWARP_CACHE_DIR=/dev/null/cache prints 'early 1' run
no_temporary_files

cat >probe.cu <<'END_OF_SOURCE'
#if __has_include("later.h")
int main() { return 4; }
#else
int main() { return 3; }
#endif
END_OF_SOURCE
prints 3 status_of anywarp run probe.cu
touch later.h
prints 4 status_of anywarp run probe.cu
