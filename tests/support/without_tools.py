"""A pytest plug-in that skips each test which reaches for a compiler or a GPU, as under Wine."""

import pytest


@pytest.fixture(autouse=True)
def skip_at_tools(monkeypatch):
    def skip(*_, **__):
        pytest.skip("it needs a compiler or a GPU")

    # Wine 8 lacks this call, and Python copies files without it.
    monkeypatch.delattr("_winapi.CopyFile2", raising=False)
    monkeypatch.setattr("support.gpu.run_tool", skip)
    monkeypatch.setattr("wgpu.gpu.request_adapter_sync", skip)
    monkeypatch.setattr("shadefit._custom.importing.compile_shader", skip)
