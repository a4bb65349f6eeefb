#!/usr/bin/env bash
# The MPI example, and what the CPU device does in a rank that is bound to a core.
examples=$(cd "$(dirname "$0")/../../examples" && pwd)
# shellcheck source=../script_helpers.sh
source "$examples/../tests/script_helpers.sh"
needs mpirun

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
ranks=(mpirun -n 2 --oversubscribe --bind-to hwthread:overload-allowed)

anywarp-cc -ccbin mpicxx "$examples/mpi/halo_exchange.cu" -o halo_exchange
prints '2 ranks, 40 steps, 0 wrong cells' "${ranks[@]}" ./halo_exchange

cat >binding.cu <<'END'
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
__global__ void nothing() {}
int main() {
  cpu_set_t given, mask;
  sched_getaffinity(0, sizeof given, &given);
  nothing<<<64, 32>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  int threads = 0, strays = 0;
  DIR* tasks = opendir("/proc/self/task");
  while (dirent* task = readdir(tasks)) {
    if (task->d_name[0] == '.' || sched_getaffinity(atoi(task->d_name), sizeof mask, &mask)) continue;
    ++threads;
    strays += !CPU_EQUAL(&mask, &given);
  }
  printf("cores %d, has workers %d, strays %d\n", CPU_COUNT(&given), threads > 1, strays);
}
END
anywarp-cc binding.cu -o binding
prints $'cores 1, has workers 1, strays 0\ncores 1, has workers 1, strays 0' "${ranks[@]}" ./binding
"${ranks[@]}" anywarp info >devices
prints 2 grep -c '^Threads *1$' devices
