#!/usr/bin/env bash
# NCCL from C, and what the tools and the warnings make of a program's mistakes.
# shellcheck source=../../script_helpers.sh
source "$(dirname "$0")/../../script_helpers.sh"

cat >swap.c <<'END'
#include <nccl.h>
#include <stdio.h>
#include <string.h>

/* Two devices swap a number. An argument names a mistake to make. */
int main(int count, char** arguments) {
  const char* mistake = count > 1 ? arguments[1] : "";
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  ncclComm_t comms[2];
  ncclUniqueId id;
  int *data[2], got[2], d, status = ncclGetUniqueId(&id);
  status |= ncclGroupStart();
  for (d = 0; d < 2; ++d) {
    status |= cudaSetDevice(d);
    status |= cudaMalloc((void**)&data[d], 2 * sizeof(int));
    status |= cudaMemcpy(data[d], &d, sizeof(int), cudaMemcpyHostToDevice);
    status |= ncclCommInitRankConfig(&comms[d], 2, id, d, &config);
  }
  status |= ncclGroupEnd();
  status |= ncclGroupStart();
  for (d = 0; d < 2; ++d) {
    if (strcmp(mistake, "unwritten") == 0)
      status |= ncclAllReduce(data[d], data[d], 2, ncclInt, ncclMax, comms[d], NULL);
    status |= ncclSend(data[d], 1, ncclInt, 1 - d, comms[d], NULL);
    status |= ncclRecv(data[d] + (strcmp(mistake, "overlap") != 0), 1, ncclInt, 1 - d, comms[d], NULL);
  }
  status |= ncclGroupEnd();
  for (d = 0; d < 2; ++d) {
    status |= cudaSetDevice(d);
    status |= cudaMemcpy(&got[d], data[d] + 1, sizeof(int), cudaMemcpyDeviceToHost);
    status |= cudaFree(data[d]);
    status |= ncclCommDestroy(comms[d]);
  }
  printf("%d %d %d\n", status, got[0], got[1]);
  return 0;
}
END
toolkit=$(anywarp run printenv CUDA_HOME)
gcc -std=c99 -Wall -Wextra -pedantic -Werror -g -I"$toolkit/include" -c swap.c
anywarp-cc swap.o -lnccl -o swap
export ANYWARP_CPU_DEVICES=2

prints "0 1 0" ./swap 2>errors
prints "" cat errors
./swap overlap >/dev/null 2>errors
has 'rank 0, nccl(Send|Recv) of 1 ncclInt32 .* use the same memory at the same time' errors
refuses 'error: .* reads sendbuff where nothing has written, at byte 4' anywarp check ./swap unwritten
anywarp profile ./swap >/dev/null 2>errors
has '^ +2 +8 +8 .* ncclGroupEnd$' errors
