"""Tables, their files, and their lookups on a GPU."""

import ctypes
import pickle

import imagecodecs
import numpy as np
import OpenEXR
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shadefit
from support import gpu
from support.readers import read_dds, read_ktx2
from support.shader_checks import assert_runs_everywhere

DOMAIN = {"x": (0.0, 2.0), "y": (-1.0, 1.0), "z": (3.0, 4.0)}


def wave(*inputs):
    return 0.5 + 0.4 * np.sin(sum((k + 1) * x for k, x in enumerate(inputs)))


def table(dimensions, channels):
    return shadefit.tabulate(
        lambda *x: [wave(*x) ** (k + 1) for k in range(channels)],
        dict(list(DOMAIN.items())[:dimensions]),
        size=(9, 7, 5)[:dimensions],
    )


@pytest.mark.parametrize(
    ("dimensions", "channels", "texel"),
    [(1, 1, "float16"), (1, 3, "float32"), (2, 2, "unorm8"), (3, 4, "float16"), (3, 1, "float32")],
)
def test_lookup_reads_the_written_files_on_a_gpu(dimensions, channels, texel):
    lut = table(dimensions, channels).with_texel(texel)
    assert_runs_everywhere(lut.lookup, [lut])


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_texels_and_ends_are_exact_and_the_error_is_as_reported(dimensions):
    lut = table(dimensions, 1).with_texel("float32")
    grid = np.meshgrid(*lut.axes, indexing="ij")
    assert_allclose(lut.data, wave(*grid), atol=1e-15)
    assert_allclose(lut(*grid), lut.data, atol=1e-7)
    points = [
        np.random.default_rng(k).uniform(a[0], a[-1], 200_000) for k, a in enumerate(lut.axes)
    ]
    assert np.abs(lut(*points) - wave(*points)).max() == pytest.approx(lut.max_error, rel=0.03)


@pytest.mark.parametrize("texel", ["float32", "float16", "unorm16", "unorm8"])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_dds_and_ktx2_hold_the_same_texels(dimensions, texel, tmp_path):
    lut = table(dimensions, 3).with_texel(texel)
    for suffix, read in (("dds", read_dds), ("KTX2", read_ktx2)):
        lut.save(tmp_path / f"a.{suffix}")
        image = read((tmp_path / f"a.{suffix}").read_bytes())
        assert image.size[:dimensions] == lut.data.shape[-2::-1]
        texels = np.frombuffer(image.levels[0], lut.stored().dtype).reshape(-1, 4)
        assert_array_equal(texels[:, :3], lut.stored().reshape(-1, 3))


def test_other_formats_open_in_other_readers(tmp_path):
    lut = table(2, 3)
    for suffix in ("png", "exr", "npy", "h"):
        lut.save(tmp_path / f"a.{suffix}")
    assert_array_equal(np.load(tmp_path / "a.npy"), lut.data)
    png = imagecodecs.png_decode((tmp_path / "a.png").read_bytes())
    assert_allclose(png / 65535, lut.data, atol=0.5 / 65535)
    exr = OpenEXR.File(str(tmp_path / "a.exr")).channels()["RGB"].pixels
    assert_array_equal(exr, lut.data.astype(np.float16))
    (tmp_path / "a.c").write_text('#include "a.h"\nfloat at(int i) { return sf_table_texels[i]; }')
    gpu.run_tool("cc", "-std=c89", "-shared", "-fPIC", tmp_path / "a.c", "-o", tmp_path / "a.so")
    at = ctypes.CDLL(str(tmp_path / "a.so")).at
    at.restype = ctypes.c_float
    assert [at(i) for i in range(lut.data.size)] == lut.data.astype("f4").ravel().tolist()


def test_values_outside_the_unit_range_are_never_clipped(tmp_path):
    lut = shadefit.tabulate(lambda x: 1e6 * x - 5, {"x": (0, 1)}, size=4)
    assert lut.texel == "float32"
    with pytest.raises(ValueError, match="normalised"):
        lut.save(tmp_path / "a.png")
    assert lut.with_texel("unorm16")(1.0) == pytest.approx(1e6 - 5)


def test_pickle_keeps_data_and_errors():
    lut = table(2, 2)
    copy = pickle.loads(pickle.dumps(lut))
    assert_array_equal(copy.data, lut.data)
    assert copy.emit("glsl") == lut.emit("glsl")
    assert copy.with_texel("unorm8").max_error == lut.with_texel("unorm8").max_error
    assert copy._repr_png_().startswith(b"\x89PNG")


def test_oversized_tables_are_refused_before_any_work():
    with pytest.raises(ValueError, match="limit is 67108864"):
        shadefit.tabulate(lambda x, y, z: pytest.fail("it was evaluated"), DOMAIN, size=1000)


@pytest.mark.parametrize(
    ("target", "domain", "limit", "plain_bytes"),
    [
        (np.sqrt, {"x": (0, 1)}, 1e-3, 2 * 16384),
        (
            lambda x, y: np.exp(-30 * x) * (1 + y * y),
            {"x": (0, 1), "y": (-1, 1)},
            4e-3,
            2 * 117 * 33,
        ),
    ],
)
def test_smallest_table_meets_its_error_with_warped_axes(target, domain, limit, plain_bytes):
    """`plain_bytes` is what even axes need, from the second derivatives."""
    lut = shadefit.tabulate(target, domain, limit)
    rng = np.random.default_rng(0)
    points = [low + (high - low) * rng.random(300_000) ** 3 for low, high in domain.values()]
    assert np.abs(lut(*points) - target(*points)).max() <= limit
    assert lut.stored().nbytes * 3 < plain_bytes
    assert_runs_everywhere(lut.lookup, [lut])


def test_a_narrow_peak_is_neither_missed_nor_refused():
    x = np.linspace(0, 1, 100001)
    for width in (0.002, 0.001):

        def peak(x, width=width):
            return np.exp(-(((x - 0.3291) / width) ** 2))

        assert np.abs(shadefit.tabulate(peak, {"x": (0, 1)}, 0.01)(x) - peak(x)).max() <= 0.01
        assert shadefit.tabulate(peak, {"x": (0, 1)}, size=2).max_error > 0.99


def test_values_about_a_large_offset_keep_their_shape():
    table = shadefit.tabulate(lambda x: 2000 + x, {"x": (0, 1)}, size=16)
    assert table(0.3) == pytest.approx(2000.3, abs=2000 * 2**-23)


def test_a_jump_cannot_be_tabulated():
    with pytest.raises(ValueError, match="jump or pole"):
        shadefit.tabulate(lambda x: 1.0 * (x > 0.3141), {"x": (0, 1)}, 1e-3)


def test_tiny_values_do_not_vanish_in_half_precision():
    table = shadefit.tabulate(lambda x: (x, 1e-9 * x), {"x": (0, 1)}, size=4)
    assert table(0.5) == pytest.approx([0.5, 0.5e-9], rel=1e-6, abs=0)


def test_a_plot_draws_each_band_of_harmonics_as_its_own_curve():
    table = shadefit.skin.ambient_lut(shadefit.skin.Profile.deon_luebke())
    for channel, axes in enumerate(table.plot().axes):
        assert [line.get_label() for line in axes.lines] == ["band 0", "band 1", "band 2"]
        for band, line in enumerate(axes.lines):
            expected = table(band, line.get_xdata())[:, channel]
            np.testing.assert_allclose(line.get_ydata(), expected, atol=2e-3)
