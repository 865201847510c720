"""Previews run the emitted shaders, so they are also an end-to-end check against the truth."""

import dataclasses

import imagecodecs
import numpy as np
import pytest

import shadefit
from shadefit import fuzz, preview
from shadefit.cli import main
from support.data import real_data


def test_lambert_on_a_sphere_is_the_cosine(tmp_path):
    lighting = preview.Lighting(azimuth=np.pi / 2, elevation=0.0, ambient=0.0)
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
        preview.compare(preview.Fuzz(m, crush=1), shape, size=48)
        for m in (fuzz.CRUSHED_VELVET, talk)
    )
    assert ours.rms_error < theirs.rms_error


def test_our_skin_has_half_the_error_of_mean_curvature_on_the_real_head():
    head = preview.Shape.load(real_data("meshes/lps_head.obj"), "mm")
    zero, mean, ours = (
        preview.compare(preview.Skin(curvature=k), head, size=96).rms_error
        for k in ("zero", "mean", "scattered")
    )
    assert mean < zero
    assert ours < mean / 2


def test_soaked_albedo_is_within_its_fits_error():
    assert preview.compare(preview.Wet(wetness=0.6), size=48).rms_error < 0.002


def test_filtered_anisotropy_beats_a_box_filter():
    ours, box = (preview.compare(preview.Aniso(method=m), size=48) for m in ("fitted", "box"))
    assert 2 * ours.rms_error < box.rms_error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((preview.Wet(wetness=2),), "wetness is 2"),
        ((preview.Fuzz(albedo=(1, 1)),), "RGB colour"),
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
