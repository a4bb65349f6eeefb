#!/usr/bin/env bash
# gdb on a program built with -G.
# shellcheck disable=SC2016 # gdb's dollars
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

cp "$here/session.cu" .
at() { echo "session.cu:$(grep -n "// $1\$" session.cu | cut -d: -f1)"; }

# debug PROGRAM: runs the commands on standard input, and leaves what gdb says in `log`.
debug() {
  cat >commands
  gdb -batch -nx -ex 'set breakpoint pending on' -ex 'set width 0' -x commands "$1" >log 2>&1 ||
    fail "$(cat log)"
}

# The log has a line for each of these patterns, in this order.
said() {
  local pattern number
  cp log rest
  for pattern; do
    number=$(grep -m1 -nE -- "$pattern" rest | cut -d: -f1) || fail "no '$pattern' in: $(cat log)"
    sed -i "1,${number}d" rest
  done
}

anywarp-cc -g -G session.cu -o session
prints "result 67" ./session

debug ./session <<END
break $(at first) if threadIdx.x == 5 && blockIdx.x == 1
run
set scheduler-locking step
print threadIdx
print blockIdx
print blockDim
print gridDim
next
print i
next
print spare[5]
step
next
print doubled
backtrace
delete
tbreak $(at waited) if threadIdx.x == 5 && blockIdx.x == 1
continue
print mine
up
print tile
print origin
tbreak $(at loop) if i == 13 && j == 1
continue
print total
print weights
tbreak $(at call) if i == 13
continue
step
next
print sum
print extra
print bias
print threadIdx.x
backtrace
tbreak $(at recursive) if n == 3 && threadIdx.x == 5 && blockIdx.x == 1
continue
print rest
tbreak $(at last) if i == 13
continue
print out[12]
print bias
set var total = 1000
continue
END
said '// first' '= \{x = 5, y = 0, z = 0\}' '= \{x = 1, y = 0, z = 0\}' '= \{x = 8, y = 1, z = 1\}' \
  '= \{x = 2, y = 1, z = 1\}' '// second' '= 13$' '// third' '= 6.5$' '^twice \(value=13\)' \
  '// inlined' '= 26$' '^#1 .*kernel \(' '// waited' '= 26$' \
  '= \{16, 18, 20, 22, 24, 26, 28, 30\}' '= \{x = 1, y = 2.5\}' '// loop' '= 10$' '= \{10, 20\}' \
  '// call$' '^combine \(' '// called' '= 4$' ': 3$' 'optimized out' '= 5$' "^#1 .*kernel \(.*$(at call)" \
  '// recursive' '= 2$' '// last' '= 69$' '= 7$' '^result 1027$' 'exited normally'

# A barrier passes on to the next thread.
ANYWARP_THREADS=1 debug ./session <<END
tbreak exchange if threadIdx.x == 2
run
next
next
print threadIdx.x
END
said '__syncthreads' '// first' '= 3$'

# By name, a breakpoint stops at the first statement.
ANYWARP_THREADS=1 debug ./session <<END
tbreak session.cu:kernel if threadIdx.x == 6
run
print threadIdx.x
tbreak $(at descent) if n == 2
continue
print n
END
said '// first' '= 6$' '// descent' '= 2$'

# With device code linked, and no debug information for the host.
anywarp-cc -G -rdc=true session.cu -o linked
debug ./linked <<END
break $(at called) if threadIdx.x == 7
run
print point
delete
run wild
print threadIdx
END
said '= \{x = 1, y = 2.5\}' 'SIGSEGV' '// fault' '= \{x = 1, y = 2, z = 0\}'

./session wild 2>errors
has "$(at fault): kernel wild.*, block \[0,0,0\], thread \[1,2,0\]: illegal memory access" errors
