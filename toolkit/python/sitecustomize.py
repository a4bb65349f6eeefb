"""Under `anywarp check` and `anywarp profile`, makes Numba keep its kernels' source lines.

Numba has no setting for that alone: NUMBA_CUDA_DEBUGINFO also changes what kernels do.
"""

from __future__ import annotations

import functools
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any


def keep_lines(compiler: ModuleType) -> None:
    compile_cuda = compiler.compile_cuda

    @functools.wraps(compile_cuda)
    def with_lines(*arguments: Any, **options: Any) -> Any:
        return compile_cuda(*arguments, **{**options, "lineinfo": not options.get("debug")})

    vars(compiler)["compile_cuda"] = with_lines


class NumbaWatcher:
    """Lets the other finders find Numba's compiler, and changes it once it is loaded."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name != "numba.cuda.compiler":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_change(module: ModuleType) -> None:
                load(module)
                keep_lines(module)

            vars(spec.loader)["exec_module"] = load_and_change
        return spec


def run_hidden_sitecustomize() -> None:
    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.meta_path.insert(0, NumbaWatcher())
run_hidden_sitecustomize()
