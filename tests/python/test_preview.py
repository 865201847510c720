"""Previews run the emitted shaders, so they are also an end-to-end check against the truth."""

import dataclasses

import imagecodecs
import numpy as np
import pytest

import shadefit
from shadefit import fuzz, preview
from shadefit.cli import main
from shadefit.lights._environments import map_directions
from support.data import real_data

POINT = preview.Lighting(light=1, ambient=0.15, size=0, environment="uniform")
CLAY = preview.Wet((0.45, 0.25, 0.14), 0.7, wetness=0.6, porosity=0.5, detail=0)


def test_lambert_on_a_sphere_is_the_cosine(tmp_path):
    lighting = preview.Lighting(azimuth=np.pi / 2, elevation=0.0, light=1, ambient=0.0, size=0)
    picture = shadefit.preview(
        preview.Fuzz(base_albedo=1, step="base"), lighting=lighting, size=100
    )
    x = (np.arange(5, 95) + 0.5 - 50) / 47.5
    np.testing.assert_allclose(
        picture.radiance[50, 5:95, 0], x.clip(0), atol=0.006
    )  # Half a sample.
    picture.save(tmp_path / "a.png")
    assert imagecodecs.png_decode((tmp_path / "a.png").read_bytes()).shape == (100, 100, 3)


@pytest.mark.parametrize("shape", ["sphere", "cloth"])
def test_our_fuzz_is_closer_to_the_path_traced_slab_than_the_talks(shape):
    talk = dataclasses.replace(fuzz.CRUSHED_VELVET, energy="published", ambient="published")
    ours, theirs = (
        preview.compare(preview.Fuzz(m, crush=1), shape, POINT, 48)
        for m in (fuzz.CRUSHED_VELVET, talk)
    )
    assert ours.rms_error < theirs.rms_error


def test_our_skin_has_half_the_error_of_mean_curvature_on_the_real_head():
    head = preview.Shape.load(real_data("meshes/lps_head.obj"), "mm")
    zero, mean, ours = (
        preview.compare(preview.Skin(curvature=k, specular=0), head, POINT, 96).rms_error
        for k in ("zero", "mean", "scattered")
    )
    assert mean < zero
    assert ours < mean / 2


def test_soaked_albedo_is_within_its_fits_error():
    assert preview.compare(CLAY, None, dataclasses.replace(POINT, ambient=0), 48).rms_error < 0.002


def test_filtered_anisotropy_beats_a_box_filter():
    slope = 0.35 * np.sin(np.linspace(0, 2 * np.pi, 64, endpoint=False))[None]
    grooves = np.stack([slope, 0 * slope, np.sqrt(1 - slope**2)], axis=-1)
    ours, box = (
        preview.compare(preview.Aniso(grooves, 0.12, m), None, POINT, 48) for m in ("fitted", "box")
    )
    assert 2 * ours.rms_error < box.rms_error


@pytest.mark.parametrize(
    "material",
    [preview.Fuzz(crush=1), preview.Skin(), preview.Wet(), preview.Aniso([[[0, 0, 1]]], 0.3)],
    ids=lambda m: type(m).__name__,
)
def test_a_rectangle_and_an_environment_light_each_material_as_the_truth_does(material):
    found = preview.compare(material, size=24)
    shader, truth = found.shader.radiance, found.truth.radiance
    assert np.abs(shader - truth).sum() < 0.12 * truth.sum()


def test_an_environment_file_lights_lambert_with_its_irradiance(tmp_path):
    (tmp_path / "a.hdr").write_bytes(
        imagecodecs.rgbe_encode(np.float32(1 + map_directions(32)), header=True)
    )
    lighting = preview.Lighting(light=0, ambient=1, environment=tmp_path / "a.hdr", size=0)
    picture = preview.render(preview.Fuzz(base_albedo=1, step="base"), None, lighting, 100)
    x = (np.arange(10, 90) + 0.5 - 50) / 47.5
    exact = 1 + 2 / 3 * np.stack([x, 0 * x, np.sqrt(1 - x * x)], axis=-1)
    np.testing.assert_allclose(
        picture.radiance[50, 10:90], exact, atol=0.02
    )  # The file's rounding.


@pytest.mark.parametrize(
    ("scene", "change"),
    [
        (preview.Eye(), {"gaze": -0.3}),
        (preview.Rain(), {"time": 2}),
        (preview.Ripples(), {"intensity": 0}),
        (preview.Layers(), {"water_level": 3}),
        (preview.WetRoad(), {"wetness": 0.2}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_scene_is_finite_and_follows_its_settings(scene, change):
    before, after = (
        preview.render(s, size=32) for s in (scene, dataclasses.replace(scene, **change))
    )
    assert np.all(np.isfinite(before.radiance) & (before.radiance >= 0))
    assert np.mean(np.abs(before.srgb().astype(int) - after.srgb()) > 4) > 0.02


def test_tone_mapping_leaves_dark_colours_and_keeps_bright_ones_apart():
    grey = np.float32([0.18, 0.5, 1, 2, 4])[None, :, None] * np.ones(3, "f4")
    shown = preview.Picture(grey).srgb()[0, :, 0].astype(int)
    assert shown[:2].tolist() == [118, 188] and np.all(np.diff(shown) > 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((preview.Wet(wetness=2),), "wetness is 2"),
        ((preview.Fuzz(albedo=(1, 1)),), "RGB colour"),
        ((preview.Eye(), "sphere"), "takes no shape"),
        ((preview.Wet(), None, preview.Lighting(environment="moon")), "environment is 'moon'"),
        ((preview.Wet(), "cube"), "shape is 'cube'"),
        ((preview.Wet(), "sphere", preview.Lighting(), 10**6), "size is"),
    ],
)
def test_faults_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        preview.render(*arguments)


def test_the_bake_puts_previews_in_its_report(tmp_path):
    (tmp_path / "r.toml").write_text('languages = ["wgsl"]\n[wet]')
    assert main(["bake", str(tmp_path / "r.toml"), "-o", str(tmp_path / "o"), "--previews"]) == 0
    assert 'alt="wet: water on clay"' in (tmp_path / "o" / "report.html").read_text()
