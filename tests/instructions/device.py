"""Runs cases through the CUDA driver API, of any library that has it."""

import ctypes
from functools import cache

from kernels import BLOCK_THREADS, COLUMN_BYTES, Case, columns_of, module_text
from operands import ROWS, bits_of, column

JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE = 5, 6
GIVEN_PARAMETER = bytes(range(0x78, 0x88))


class DriverError(Exception):
    pass


@cache
def column_bytes(kind: str, position: int) -> bytes:
    size = bits_of(kind) // 8
    values = (value.to_bytes(size, "little") for value in column(kind, position))
    return b"".join(values).ljust(COLUMN_BYTES, b"\x5a")


class Device:
    def __init__(self, library: str) -> None:
        self.driver = ctypes.CDLL(library)
        self.context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(self.context), 0)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.driver, name)(*arguments):
            raise DriverError(f"{name} gave error {status}")

    def upload(self, data: bytes) -> ctypes.c_uint64:
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, ctypes.c_size_t(len(data)))
        return address

    def load(self, text: str) -> ctypes.c_void_p:
        module, log = ctypes.c_void_p(), ctypes.create_string_buffer(4096)
        options = (ctypes.c_int * 2)(JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE)
        values = (ctypes.c_void_p * 2)(ctypes.addressof(log), len(log))
        try:
            self.call("cuModuleLoadDataEx", ctypes.byref(module), text.encode(), 2, options, values)
        except DriverError as error:
            raise DriverError(f"{error}: {log.value.decode()}") from None
        return module

    def run(self, cases: list[Case]) -> list[list[bytes]]:
        """For each case, the bytes of each of its outputs."""
        self.call("cuCtxSetCurrent", self.context)
        module, kernel = self.load(module_text(cases)), ctypes.c_void_p()
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, b"cases")
        results = ctypes.create_string_buffer(COLUMN_BYTES * sum(len(c.outputs) for c in cases))
        buffers = [
            self.upload(b"".join(column_bytes(*key) for key in columns_of(cases)) or b"\0"),
            self.upload(results.raw),
            self.upload(bytes(16 * ROWS + 256)),
        ]
        given = ctypes.create_string_buffer(GIVEN_PARAMETER)
        parameters = (ctypes.c_void_p * 4)(*map(ctypes.addressof, buffers), ctypes.addressof(given))
        shape = (ROWS // BLOCK_THREADS, 1, 1, BLOCK_THREADS, 1, 1)
        self.call("cuLaunchKernel", kernel, *shape, 48, None, parameters, None)
        self.call("cuCtxSynchronize")
        self.call("cuMemcpyDtoH_v2", results, buffers[1], ctypes.c_size_t(len(results)))
        for buffer in buffers:
            self.call("cuMemFree_v2", buffer)
        self.call("cuModuleUnload", module)

        data, starts = results.raw, iter(range(0, len(results), COLUMN_BYTES))

        def take(kind: str) -> bytes:
            start = next(starts)
            return data[start : start + ROWS * bits_of(kind) // 8]

        return [[take(kind) for kind in case.outputs] for case in cases]
