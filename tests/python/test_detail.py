import json
import pickle

import numpy as np
import pytest

import shadefit
from shadefit import aniso, detail
from shadefit._images import resize, to_unorm8
from shadefit.cli import main
from shadefit.io.blocks import decode_texture
from shadefit.io.containers import encode_dds
from shadefit.io.image_writers import encode_exr, encode_png
from support import detail_reference as reference

RNG = np.random.default_rng(0)
TILE = to_unorm8(resize(RNG.random((8, 8, 3)), (32, 32)))
TARGET = to_unorm8(
    0.6 * np.tile(TILE, (2, 2, 1)) / 255 + 0.4 * resize(RNG.random((3, 3, 3)), (64, 64))
)


def compiled(target=TARGET, tile=TILE, **settings):
    return detail.compile_map(target=target, layers=[{"detail": tile, "tiling": 2}], **settings)


def rmse(target, tile, tiling=2, layer=None, **settings):
    layers = [{"detail": tile, "tiling": tiling, **(layer or {})}]
    return detail.compile_map(target=target, layers=layers, **settings).report["levels"][0]


def unit_vectors(count):
    vectors = RNG.normal(size=(count, 3))
    vectors[:, 2] = np.abs(vectors[:, 2])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_the_smooth_inverse_has_its_check_values():
    t, d = [0.1, 0.3, 0.6, 0.9, 0.8, 0, 1, 0.3], [0.2, 0.2, 0.2, 0.05, 0.7, 0, 1, 0.3]
    s = [0.25, 0.6552461001, 0.8547204784, 0.9774757098, 0.6666666667, 0.5, 0.5, 0.5]
    np.testing.assert_allclose(detail.invert_smooth_overlay(t, d), s, atol=1e-10)


def test_the_inverses_are_exact_up_to_black_and_white():
    steps = np.r_[np.linspace(0, 1, 256), np.logspace(-12, -2, 20)]
    t, d = np.meshgrid(steps, steps)
    np.testing.assert_allclose(
        detail.smooth_overlay(t, d), reference.smooth_overlay(t, d), atol=1e-15
    )
    smooth = reference.smooth_overlay(detail.invert_smooth_overlay(t, d), d)
    np.testing.assert_allclose(smooth, t, atol=1e-12)
    np.testing.assert_allclose(detail.overlay(detail.invert_overlay(t, d), d), t, atol=1e-15)


def test_normals_blend_and_invert():
    t = detail.blend_normals([0.36, 0.48, 0.8], [-0.28, 0, 0.96])
    np.testing.assert_allclose(t, [0.08576, 0.48768, 0.8688], atol=1e-14)
    s, d = unit_vectors(10000), unit_vectors(10000)
    # The inverse is ill-conditioned where both lie in the surface.
    np.testing.assert_allclose(detail.invert_normals(detail.blend_normals(s, d), d), s, atol=1e-10)


def test_matrices_invert_to_the_nearest_valid_one():
    got = detail.invert_matrices([0.3, 0, 0.01], [0.2, 0, 0.1], 0.5)
    np.testing.assert_allclose(got, [0.4, 0, 1e-6], atol=1e-14)


def test_hsv_is_that_of_matplotlib():
    from matplotlib.colors import hsv_to_rgb, rgb_to_hsv

    rgb = np.r_[RNG.random((500, 3)), np.eye(3), [[0, 0, 0], [1, 1, 1]]]
    hsv = rgb_to_hsv(rgb) * [1, 1.3, 1.2]
    hsv[:, 0] = (hsv[:, 0] + 0.3) % 1
    np.testing.assert_allclose(
        detail.adjust_hsv(rgb, 0.3, 1.3, 1.2), hsv_to_rgb(hsv.clip(0, 1)), atol=1e-12
    )


@pytest.mark.parametrize(("side", "size", "gain"), [(256, 256, 0.04), (512, 128, 0.07)])
def test_it_beats_the_talks_method_on_every_material(side, size, gain):
    ratios = []
    for name in reference.TILING_SETS:
        inputs = (*reference.painted(name, side), side // 128)
        ours = rmse(*inputs, size=[size])
        talk = rmse(*inputs, size=[size], refine=False, least_squares=False)
        ratios.append(ours["rmse"] / talk["rmse"])
    assert max(ratios) <= 1
    assert np.mean(ratios) <= 1 - gain


@pytest.mark.parametrize("name", reference.TILING_SETS)
def test_at_matching_resolution_it_beats_direct_bc1(name):
    # The chair's tile is nearly white. That doubles every error in s, and loses unless centred.
    facts = rmse(*reference.painted(name, 256), size=[256], centre=name == "chair")
    assert facts["rmse"] < facts["direct_rmse"]


def test_compensation_lowers_the_error():
    inputs = reference.painted("brick", 256)
    assert (
        rmse(*inputs, size=[256])["rmse"]
        < 0.8 * rmse(*inputs, size=[256], compensate=False)["rmse"]
    )


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (255, 0, 0)])
@pytest.mark.parametrize("size", [64, 20])
def test_black_white_and_saturated_tiles_give_a_smooth_target(colour, size):
    ramp = np.broadcast_to(np.linspace(0.3, 0.7, 64)[:, None, None], (64, 64, 3))
    facts = rmse(ramp, np.full((4, 4, 3), colour, np.uint8), size=[size], wrap="clamp")
    # Such a tile doubles the slope or more, and BC1's steps are up to 8.
    assert facts["rmse"] < 5
    assert facts["unreachable"] == 0


def test_a_mask_of_zero_leaves_the_target_itself():
    facts = rmse(TARGET, TILE, layer={"mask": 0.0}, size=[64], refine=False)
    assert facts["rmse"] == pytest.approx(facts["direct_rmse"], rel=1e-4)


def test_a_turned_tile_turns_its_picture_and_its_normals():
    def synthesised(target, tile, kind):
        layers = [{"detail": tile, "rotation_degrees": 90}]
        compiled = detail.compile_map(target=target, layers=layers, kind=kind, size=[32])
        return np.rint(decode_texture(compiled.textures["synthesised"]) / 257)

    grey = TILE[..., 0] // 2 + 64
    assert np.abs(synthesised(np.rot90(grey), grey, "gloss") - 128).mean() < 2
    right, up = (np.full((32, 32, 3), c, np.uint8) for c in ([204, 128, 230], [128, 204, 230]))
    assert np.abs(synthesised(up, right, "normal") - 128).max() <= 2


def test_unreachable_texels_are_counted():
    target = np.full((8, 8, 3), [128, 128, 255], np.uint8)
    target[0, :3] = [250, 128, 160]
    tile = np.full((4, 4, 3), [20, 128, 195], np.uint8)
    assert rmse(target, tile, kind="normal", size=[8])["unreachable"] == 3
    matrices = np.tile(aniso.encode_matrix([0.25, 0, 0.25]), (8, 8, 1))
    matrices[0, :5] = aniso.encode_matrix([0.01, 0, 0.25])
    assert rmse(matrices, matrices[4:, 4:], kind="anisotropy", size=[8])["unreachable"] == 5


def test_centring_moves_the_tiles_median_to_one_half():
    compiled = detail.compile_map(target=TARGET, layers=[{"detail": TILE // 4}], centre=True)
    assert np.median(decode_texture(compiled.textures["tile0"])[..., :3]) == pytest.approx(
        128, abs=4
    )


def test_the_command_keeps_a_users_blocks_and_ignores_the_thread_count(tmp_path):
    (tmp_path / "wall.png").write_bytes(encode_png(np.tile(TARGET, (6, 7, 1))[:375, :430]))
    shipped = detail.compile_map(target=TARGET, layers=[{"detail": TILE}]).textures["tile0"]
    (tmp_path / "tile.dds").write_bytes(encode_dds(shipped))
    words = ["detail", "--target", f"{tmp_path}/wall.png", "--detail", f"{tmp_path}/tile.dds"]
    words += [
        "--tiling",
        "6.5",
        "--detail",
        f"{tmp_path}/wall.png",
        "--mask",
        f"{tmp_path}/wall.png:r",
    ]
    runs = []
    for count in (1, 5):
        shadefit.set_thread_count(count)
        assert main([*words, "-o", str(tmp_path / str(count))]) == 0
        runs.append({path.name: path.read_bytes() for path in (tmp_path / str(count)).iterdir()})
    shadefit.set_thread_count(0)
    assert runs[0] == runs[1]
    assert runs[0]["wall_tile0.dds"] == encode_dds(shipped)
    report = json.loads(runs[0]["wall_report.json"])
    assert report["bytes_saved"] == report["direct_bytes"] - (
        len(runs[0]["wall_synthesised.dds"]) - 148
    )
    assert len(report["levels"]) == 9
    assert {"wall_detail.hlsl", "wall_error8.png", "wall_tile1.dds"} <= set(runs[0])
    assert main([*words, "--space", "linear", "-o", str(tmp_path / "no")]) == 2
    assert main([*words, "--size", "999", "-o", str(tmp_path / "no")]) == 2
    assert not (tmp_path / "no").exists()


def test_an_exr_holds_linear_colours(tmp_path):
    linear = np.where(TARGET <= 10, TARGET / 255 / 12.92, ((TARGET / 255 + 0.055) / 1.055) ** 2.4)
    (tmp_path / "t.exr").write_bytes(encode_exr(linear.astype(np.float32)))
    from_exr, from_bytes = (
        decode_texture(compiled(target).textures["synthesised"]).astype(float)
        for target in (tmp_path / "t.exr", TARGET)
    )
    assert np.abs(from_exr - from_bytes).mean() < 0.5


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (TARGET.astype(int), "holds int"),
        (TARGET.astype(float), "far above 1"),
        (np.moveaxis(TARGET, 2, 0), "its shape"),
        (np.ma.masked_greater(TARGET, 128), "masked"),
    ],
)
def test_arrays_that_would_be_misread_are_refused(target, message):
    with pytest.raises(ValueError, match=message):
        compiled(target)


def test_a_compressed_tile_needs_every_channel(tmp_path):
    compiled(TARGET[..., 0], TILE[..., 0], kind="gloss").save(tmp_path)
    with pytest.raises(ValueError, match="too few channels for a colour map"):
        compiled(tile=tmp_path / "map_tile0.dds")


def test_an_input_is_never_replaced(tmp_path):
    compiled().save(tmp_path)
    compiled(tile=tmp_path / "map_tile0.dds").save(tmp_path)
    with pytest.raises(ValueError, match="is an input"):
        compiled(tmp_path / "map_synthesised.dds", name="map").save(tmp_path)


def test_results_pickle_and_other_alphabets_get_their_own_names():
    wood, stone = (compiled(name=name, size=8) for name in "\u6728\u77f3")
    assert pickle.loads(pickle.dumps(wood)).files() == wood.files()
    assert "sf_detail_u6728_shade" in wood.emit("hlsl")
    assert "sf_detail_u77f3_shade" in stone.emit("hlsl")
