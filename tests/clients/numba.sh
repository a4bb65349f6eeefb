#!/usr/bin/env bash
# numba-cuda runs unchanged, and the tools name its Python lines.
tests=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$tests/../script_helpers.sh"
export PYTHONWARNINGS=ignore

anywarp run "$TEST_PYTHON" "$tests/numba_kernels.py"
anywarp profile --json counts.json "$TEST_PYTHON" "$tests/../../examples/python/numba_matmul.py" >out
has '^PASS on anywarp' out
has 'numba_matmul.py' counts.json

# What a plain run has cached has no lines.
cp "$tests/race.py" .
anywarp run "$TEST_PYTHON" race.py
[[ ! -e __pycache__ ]] || fail "the cache is where NVIDIA's tools would find it"
if anywarp check "$TEST_PYTHON" race.py 2>findings; then fail "no finding"; fi
line_of() { grep -n "# $1" race.py | head -1 | cut -d: -f1; }
has "^race.py:$(line_of race): error: .*\[race\]" findings
has "^race.py:$(line_of out-of-bounds): error: .*\[out-of-bounds\]" findings
has 'in kernel __main__::reverse$' findings
lacks leak findings

# A module is not Numba's for lying in a folder that is named like Numba's.
mkdir -p site-packages/numba_extras
cp race.py site-packages/numba_extras/extras.py
cat >user.py <<'END'
import sys
sys.path.append("site-packages/numba_extras")
from extras import cuda, following, on_device
@cuda.jit
def overrun(values):
    values[0] = following(values, 63)
overrun[1, 1](on_device)
cuda.synchronize()
END
if anywarp check "$TEST_PYTHON" user.py 2>findings; then fail "no finding"; fi
has "extras.py:$(line_of out-of-bounds): error: .*\[out-of-bounds\]" findings
lacks '^user.py:.*\[out-of-bounds\]' findings
