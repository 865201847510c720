"""What is left of a material once it is encoded. The decoders here are written out again."""

import numpy as np
import pytest

from shadefit import aniso, detail
from shadefit._images import resize
from shadefit.io.blocks import decode_texture, encode_level
from shadefit.io.containers import Texture
from shadefit.io.image_writers import encode_png
from support import materials
from support.data import real_data

FLAT = np.float32([0, 0, 1])


def values_of(compiled, role, level=0):
    codes = decode_texture(compiled.textures[role], level)
    return np.moveaxis(codes / np.iinfo(codes.dtype).max, -1, 0)


def matrices_of(compiled, level=0):
    if "compact" in compiled.textures:
        r, g, b, _ = values_of(compiled, "compact", level)
        root = np.stack([r, g - 128 / 255, g - 128 / 255, b], -1).reshape(*r.shape, 2, 2)
        return np.linalg.matrix_power(root, 4)
    r, g, b, _ = values_of(compiled, "matrix", level)
    return np.stack([r * r, *[(2 * g - 1) * r * b] * 2, b * b], -1).reshape(*r.shape, 2, 2)


def alphas_of(compiled, level=0):
    """alpha_t and alpha_b, as the target's shader gets them."""
    target = compiled.report["target"]
    if target in ("matrix", "compact"):
        squares = np.linalg.eigvalsh(matrices_of(compiled, level))
        return np.sqrt(np.moveaxis(squares, -1, 0)[::-1].clip(1e-6, 1))
    if target == "gltf":
        alpha = values_of(compiled, "metallic_roughness", level)[1] ** 2
        return np.array(
            [alpha + (1 - alpha) * values_of(compiled, "anisotropy", level)[2] ** 2, alpha]
        )
    alpha, stretch = (values_of(compiled, role, level)[0] for role in ("roughness", "anisotropy"))
    return alpha**2 * np.array([1 + stretch, 1 - stretch])


def uniform_blocks(*maps):
    return aniso.filter_mips(FLAT, *(np.kron(each, np.ones((4, 4))) for each in maps))[:1]


def random_lobes(thinnest):
    rng = np.random.default_rng(0)
    alpha_t = 10 ** rng.uniform(-3, 0, (32, 32))
    alpha_b = np.maximum(alpha_t * thinnest ** rng.random(alpha_t.shape), 0.001)
    return uniform_blocks(alpha_t, alpha_b, rng.uniform(0, np.pi, alpha_t.shape))


@pytest.mark.parametrize("target", ["matrix", "compact", "gltf", "filament"])
@pytest.mark.parametrize("thinnest", [1, 0.01])
def test_every_alpha_is_kept_within_15_percent(target, thinnest):
    (level,) = levels = random_lobes(thinnest)
    compiled = aniso.encode_mips(levels, target=target)
    np.testing.assert_allclose(alphas_of(compiled), [level.alpha_t, level.alpha_b], rtol=0.15)
    if thinnest == 1 and target != "matrix":
        assert all(texture.format.startswith("bc") for texture in compiled.textures.values())


def test_only_a_material_that_needs_16_bits_gets_them(tmp_path):
    def format_with(dark, **settings):
        roughness, coverage = np.full((2, 16, 16, 1), 99, np.uint8)
        coverage[dark] = 0
        roughness[dark] = 11
        for name, image in (("r.png", roughness), ("c.png", coverage)):
            (tmp_path / name).write_bytes(encode_png(image))
        compiled = aniso.compile_material(roughness=tmp_path / "r.png", **settings)
        assert compiled.textures["normal"].format == "bc5-rg-unorm"
        assert bool(compiled.report["notes"]) == ("16" in compiled.textures["matrix"].format)
        return compiled.textures["matrix"].format

    patch = np.s_[4:8, 4:8]
    assert format_with(patch) == "rgba16unorm"
    assert format_with(np.s_[5, 5]) == "bc7-rgba-unorm"
    assert format_with(patch, coverage=tmp_path / "c.png") == "bc7-rgba-unorm"
    assert format_with(patch, compress=True) == "bc7-rgba-unorm"


def test_a_polished_anisotropy_map_survives_the_detail_compiler():
    target = np.tile(aniso.encode_matrix([0.002**2, 0, 0.002**2]), (16, 16, 1))
    compiled = detail.compile_map(target=target, layers=[{"detail": target}], kind="anisotropy")
    # The error is in 8-bit steps.
    assert compiled.report["levels"][0]["rmse"] / 255 < 0.15 * 0.002


@pytest.mark.parametrize("target", ["matrix", "compact"])
def test_a_uniform_block_is_never_worse_than_rounding(target):
    (level,) = levels = random_lobes(0.01)
    chosen, rounded = (
        abs(alphas_of(aniso.encode_mips(levels, target=target, compress=True, codes=codes))
            - [level.alpha_t, level.alpha_b])
        for codes in ("error", "nearest")
    )  # fmt: skip
    # The encoder compares float32 squares, whose rounding shows in a thin lobe's alpha_b.
    assert np.all(chosen <= rounded + 1e-7 * level.alpha_t**2 / level.alpha_b + 1e-7)
    assert chosen.mean() < rounded.mean()


def test_bc7_holds_every_uniform_colour_exactly():
    codes = np.uint8(np.arange(256)[:, None] * [1, 7, 101]).repeat(4, 0)[None].repeat(4, 0)
    stored = Texture("bc7-rgba-unorm", 1024, 4, [encode_level(codes, "bc7-rgba-unorm")])
    np.testing.assert_array_equal(decode_texture(stored), np.insert(codes, 3, 255, axis=2))


def variation_after(levels, **options):
    """Between the top level's lobes and the stored ones. It also checks the report."""
    top, compiled = levels[0], aniso.encode_mips(levels[:1], compress=True, **options)
    errors = alphas_of(compiled) - [top.alpha_t, top.alpha_b]
    for name, error in zip(("alpha_t", "alpha_b"), errors, strict=True):
        reported = compiled.report["levels"][0]["error"][name]["rms"]
        assert reported == pytest.approx(np.sqrt(np.mean(error**2)), rel=0.01)
    stored = matrices_of(compiled).reshape(*top.matrix.shape[:2], 4)[..., [0, 1, 3]]
    stored[..., [0, 2]] += 1e-6
    return aniso.filter_error([top, aniso.Level(top.normal, stored)], 1, 1000, 32)


@pytest.mark.parametrize("alphas", [(0.29, 0.04), (0.87, 0.04), (0.87, 0.1)])
def test_choosing_codes_and_the_compact_map_each_keep_more_of_the_whole_lobe(alphas):
    levels = aniso.filter_mips(FLAT, *alphas, materials.swirl((128, 128)))
    ways = [{"target": "compact"}, {}, {"codes": "nearest"}]
    compact, chosen, nearest = (variation_after(levels, **way) for way in ways)
    assert compact < chosen < nearest


def test_choosing_codes_helps_on_real_mips():
    for name, maps in materials.anisotropic_materials():
        levels = aniso.filter_mips(*maps)[1:]
        assert variation_after(levels) < variation_after(levels, codes="nearest"), name


def test_choosing_codes_sacrifices_no_texel_of_the_lamp():
    lamp = real_data("textures/aniso_barnlamp/AnisotropyBarnLamp.gltf")

    def worst(codes):
        report = aniso.compile_material(gltf=lamp, gltf_material=0, codes=codes).report
        return [max(x["error"][k]["max"] for x in report["levels"]) for k in ("alpha_t", "alpha_b")]

    assert np.all(np.less_equal(worst("error"), worst("nearest")))


def test_the_report_scores_the_filter_before_and_after_compression():
    rng = np.random.default_rng(0)
    normal = np.dstack([0.6 * resize(rng.random((12, 12, 2)), (32, 32)) - 0.3, np.ones((32, 32))])
    levels = aniso.filter_mips(normal, 0.1)
    compiled = aniso.encode_mips(levels)
    texels = (np.moveaxis(values_of(compiled, role, 3), 0, -1) for role in ("normal", "matrix"))
    stored = aniso.Level(
        aniso.decode_normal(next(texels)), aniso.decode_matrix(next(texels)[..., :3])
    )
    score = compiled.report["filter_error"]
    # The report draws 64 directions from each lobe, where these draw 2048.
    assert score["filtered"] == pytest.approx(aniso.filter_error(levels), rel=0.05)
    assert score["stored"] == pytest.approx(aniso.filter_error([levels[0], stored], 1), rel=0.05)
    assert score["stored"] > score["filtered"]


@pytest.mark.parametrize("shape", [(187, 250), (1, 1), (1, 64), (8, 6), (12, 20)])
def test_every_default_output_loads_in_direct3d(shape, tmp_path):
    image = np.random.default_rng(0).integers(90, 160, (*shape, 1), np.uint8)
    (tmp_path / "r.png").write_bytes(encode_png(image))
    layers = [{"detail": image}]
    for compiled in (
        aniso.compile_material(roughness=tmp_path / "r.png"),
        aniso.compile_material(roughness=tmp_path / "r.png", target="gltf"),
        aniso.encode_mips(aniso.filter_mips(FLAT, image / 255)),
        detail.compile_map(target=image, layers=layers),
        detail.compile_map(target=image, layers=layers, size=shape[::-1], space="linear"),
        detail.compile_map(target=image, layers=layers, kind="gloss"),
    ):
        assert not compiled.report["warnings"]
        for texture in compiled.textures.values():
            assert texture.format.startswith("bc") == (texture.width % 4 == texture.height % 4 == 0)


def test_odd_sides_can_be_resampled_or_compressed_as_they_are(tmp_path):
    (tmp_path / "r.png").write_bytes(encode_png(np.full((187, 250, 1), 99, np.uint8)))
    plain, forced, resampled = (
        aniso.compile_material(roughness=tmp_path / "r.png", **options)
        for options in ({}, {"compress": True}, {"resample": True})
    )
    assert len(plain.textures["matrix"].levels) == 8
    for line in (plain.report["notes"][0], forced.report["warnings"][0]):
        assert "250x187" in line and "--resample" in line
    assert resampled.textures["matrix"].level_size(0) == (188, 252)
    assert resampled.textures["matrix"].format == "bc7-rgba-unorm"
