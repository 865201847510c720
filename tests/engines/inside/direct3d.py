"""Runs in Windows Python, under Wine. `direct3d.py DLLS FOLDER` compiles each file with FXC and DXC."""

import ctypes
import sys
import uuid
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p, c_wchar_p
from pathlib import Path

dlls, folder = map(Path, sys.argv[1:])
fxc, _, dxc = (
    ctypes.WinDLL(str(dlls / f"{name}.dll")) for name in ("d3dcompiler_47", "dxil", "dxcompiler")
)


class Buffer(ctypes.Structure):
    _fields_ = (("text", c_char_p), ("size", c_size_t), ("encoding", c_uint))


def call(instance, slot, *arguments, result=c_int):
    """A COM method, by its place in the object's table."""
    table = ctypes.cast(instance, POINTER(POINTER(c_void_p)))[0]
    prototype = ctypes.WINFUNCTYPE(result, *[c_void_p] * (1 + len(arguments)))
    return prototype(table[slot])(instance, *arguments)


def text_of(blob):
    if not blob:
        return ""
    pointer, size = call(blob, 3, result=c_void_p), call(blob, 4, result=c_size_t)
    return ctypes.string_at(pointer, size).decode().strip("\0\n ") if size else ""


def with_fxc(source):
    code, errors, strict = c_void_p(), c_void_p(), 1 << 11
    status = fxc.D3DCompile(
        source,
        c_size_t(len(source)),
        b"a",
        None,
        None,
        b"main",
        b"cs_5_0",
        strict,
        0,
        byref(code),
        byref(errors),
    )
    return text_of(errors) or ("failed" if status else "")


def with_dxc(source, version):
    names = "73e22d93-e6ce-47f3-b5bf-f0664f39c1b0", "228b4687-5a6a-4730-900c-9702b2203f54"
    compiler, result, errors, status = c_void_p(), c_void_p(), c_void_p(), c_int()
    dxc.DxcCreateInstance(*(uuid.UUID(name).bytes_le for name in names), byref(compiler))
    options = (c_wchar_p * 4)("-T", "cs_6_0", "-HV", version)
    kind = uuid.UUID("58346cda-dde7-4497-9461-6f87af5e0659").bytes_le
    call(
        compiler,
        3,
        byref(Buffer(source, len(source), 65001)),
        options,
        4,
        None,
        kind,
        byref(result),
    )
    call(result, 3, byref(status))
    call(result, 5, byref(errors))
    return text_of(errors) or ("failed" if status else "")


for path in sorted(folder.iterdir()):
    source = path.read_bytes()
    print(
        path.name, with_fxc(source) or with_dxc(source, "2018") or with_dxc(source, "2021") or "ok"
    )
