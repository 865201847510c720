"""Prefiltered environments, their harmonics and their files."""

import json
import pickle
import struct

import imagecodecs
import numpy as np
import OpenEXR
import pytest

from shadefit import lights, lobes
from shadefit.cli import main
from support.ambient_references import (
    Spots,
    convolved,
    cube_areas,
    ggx_from_above,
    sunny_sky,
    texel_lights,
)


def linear_sky(directions):
    """Each colour names its own direction."""
    return (1 + directions).astype(np.float32)


def linear_map(height=64):
    return linear_sky(texel_lights(np.zeros((height, 2 * height, 3)))[0]).reshape(height, -1, 3)


@pytest.fixture(scope="module")
def sunny():
    image = sunny_sky(256)
    return image, lights.prefilter(image, size=128)


def test_each_level_is_within_a_percent_of_the_sum_over_all_texels(sunny):
    image, probe = sunny
    for level, roughness in zip(probe.levels[1:], probe.values[1:], strict=True):
        colours = level.reshape(-1, 3)
        # The brightest texels surround the sun, where a sampled filter has its fireflies.
        chosen = np.argsort(colours[:, 0])[np.r_[-10:0, 0 : len(colours) : len(colours) // 30]]
        directions = lights.cube_directions(level.shape[1]).reshape(-1, 3)[chosen]
        exact = convolved(image, directions, lambda c, r=roughness: ggx_from_above(c, r))
        assert colours[chosen] == pytest.approx(exact, rel=0.01)


def test_each_level_keeps_the_energy(sunny):
    image, probe = sunny
    _, areas, radiance = texel_lights(image)
    for level in probe.levels:
        energy = np.einsum("frck,rc->k", level, cube_areas(level.shape[1]))
        assert energy == pytest.approx(areas @ radiance, rel=0.01)


def test_any_isotropic_lobe_filters():
    def phong(light, view, exponent):
        return np.maximum(np.vecdot(light, view * np.array([-1, -1, 1])), 0) ** exponent

    image = sunny_sky(64, seed=1)
    probe = lights.prefilter(image, lobes.Lobe(phong, {"exponent": (1, 40)}), size=16)
    assert probe.values == [40, 1], "the narrowest lobe gets the largest level"
    directions = lights.cube_directions(8).reshape(-1, 3)
    exact = convolved(image, directions, lambda c: c.clip(0) ** 2)
    assert probe.levels[1].reshape(-1, 3) == pytest.approx(exact, rel=0.01)


def test_a_sheen_probe_is_small_and_right():
    image = sunny_sky(128, seed=3)
    probe = lights.prefilter(image, lobes.CHARLIE, values=[0.1])
    assert probe.levels[0].shape == (6, 64, 64, 3)
    directions = lights.cube_directions(64).reshape(-1, 3)[::199]
    exact = convolved(image, directions, lambda c: c.clip(0) * (1 - c) ** 5)
    assert probe.levels[0].reshape(-1, 3)[::199] == pytest.approx(exact, rel=0.01)


def test_harmonics_of_a_linear_sky():
    exact = np.zeros((16, 3))
    exact[0], exact[[3, 1, 2]] = np.sqrt(4 * np.pi), np.sqrt(4 * np.pi / 3) * np.eye(3)
    for sky in (linear_map(), linear_sky(lights.cube_directions(32))):
        # Constant texels blur the first band by a few parts in ten thousand.
        assert lights.spherical_harmonics(sky, 4) == pytest.approx(exact, abs=2e-3)


def test_harmonics_match_the_usual_nine():
    image = sunny_sky(128)
    light, areas, radiance = texel_lights(image)
    x, y, z = light.T
    second = [1.092548 * x * y, 1.092548 * y * z, 0.315392 * (3 * z * z - 1), 1.092548 * x * z]
    basis = [
        0.282095 + 0 * x,
        *(0.488603 * light.T[[1, 2, 0]]),
        *second,
        0.546274 * (x * x - y * y),
    ]
    exact = np.array(basis) * areas @ radiance
    assert lights.spherical_harmonics(image) == pytest.approx(exact, abs=1e-3 * exact.max())


def write_exr(path, image, **header):
    OpenEXR.File(header, {"RGB": np.ascontiguousarray(image)}).write(str(path))


def test_every_way_of_saving_a_sky_gives_one_probe(tmp_path):
    cube = linear_sky(lights.cube_directions(16))
    px, nx, py, ny, pz, nz = cube
    blank = 0 * px
    cross = [[blank, py, blank, blank], [nx, pz, px, nz], [blank, ny, blank, blank]]
    upright = [[blank, py, blank], [nx, pz, px], [blank, ny, blank], [blank, nz[::-1, ::-1], blank]]
    images = [np.vstack([np.hstack(row) for row in rows]) for rows in (cross, upright, [cube])]
    sources = [cube, np.vstack(cube), *images, np.insert(linear_map(), 3, 1, axis=2)]
    for name, face in zip(("px", "nx", "py", "ny", "pz", "nz"), cube, strict=True):
        write_exr(tmp_path / f"sky_{name}.exr", face)
    sources.append(sorted(tmp_path.iterdir()))
    write_exr(tmp_path / "map.exr", linear_map())
    (tmp_path / "map.hdr").write_bytes(imagecodecs.rgbe_encode(linear_map(), header=True))
    for source in [*sources, tmp_path / "map.exr", str(tmp_path / "map.hdr")]:
        # The shared exponent of an HDR file leaves 7 bits for the brightest channel.
        assert lights.prefilter(source, size=16).levels[0] == pytest.approx(cube, abs=0.03)


def test_a_probe_is_read_between_its_levels():
    probe = pickle.loads(pickle.dumps(lights.prefilter(linear_map(), size=32, values=[0.01, 1])))
    directions = Spots(0).axes
    sharp, rough = probe(directions, 0.01), probe(directions, 1)
    assert sharp == pytest.approx(linear_sky(directions), abs=0.03)
    assert probe(directions, 0.505) == pytest.approx((sharp + rough) / 2)
    either_side = probe([[1, 0.3, 1 - 1e-6], [1, 0.3, 1 + 1e-6]], 1)
    assert either_side[0] == pytest.approx(either_side[1], abs=1e-4), "faces meet with no seam"
    assert probe._repr_png_().startswith(b"\x89PNG")


def test_the_command_writes_cubes_in_each_containers_order(tmp_path):
    write_exr(tmp_path / "sky.exr", linear_map())
    levels = [
        np.insert(each, 3, 1, axis=3) for each in lights.prefilter(linear_map(), size=16).levels
    ]
    for container in ("dds", "ktx2"):
        options = ["-o", str(tmp_path / container), "--size", "16", "--container", container]
        assert main(["probe", str(tmp_path / "sky.exr"), *options]) == 0
    dds = (tmp_path / "dds/sky_ggx.dds").read_bytes()
    assert struct.unpack_from("<I", dds, 112) == (0xFE00,)
    assert struct.unpack_from("<4I", dds, 128) == (10, 3, 4, 1)
    by_face = np.concatenate([level[face].ravel() for face in range(6) for level in levels])
    assert np.array_equal(np.frombuffer(dds, "f2", offset=148), by_face.astype("f2"))
    ktx2 = (tmp_path / "ktx2/sky_ggx.ktx2").read_bytes()
    assert struct.unpack_from("<2I", ktx2, 36) == (6, 2)
    for index, level in enumerate(levels):
        at, length = struct.unpack_from("<2Q", ktx2, 80 + 24 * index)
        assert ktx2[at : at + length] == level.astype("f2").tobytes()
    report = json.loads((tmp_path / "dds/sky_ggx.json").read_text())
    assert report["values"] == [0.01, 1] and np.shape(report["spherical_harmonics"]) == (9, 3)


def test_the_command_takes_a_brdf_from_a_shader(tmp_path, capsys):
    write_exr(tmp_path / "sky.exr", linear_map())
    (tmp_path / "a.glsl").write_text("""
        float phong(vec3 N, vec3 L, vec3 V, float power, float gain) {
            return gain * pow(max(dot(L, reflect(-V, N)), 0.0), power);
        }""")
    command = ["probe", str(tmp_path / "sky.exr"), "-o", str(tmp_path), "--size", "16"]
    command += ["--shader", str(tmp_path / "a.glsl"), "phong", "--fixed", "N=0,0,1", "gain=2"]
    assert main(command) != 0 and "--parameter" in capsys.readouterr().err
    assert main([*command, "--parameter", "power=2:20"]) == 0
    face = np.frombuffer((tmp_path / "sky_phong.dds").read_bytes(), "f2", 4 * 16 * 16, 148)
    # The mean cosine under cos^21 is 22 / 23.
    exact = linear_sky(22 / 23 * lights.cube_directions(16)[0])
    assert face.reshape(16, 16, 4)[..., :3] == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones((8, 8, 3)),), "twice as wide"),
        ((np.full((8, 16, 3), np.inf),), "inf at row 0, column 0"),
        ((np.ones((8, 16, 3)), lobes.ROUGH_DIELECTRIC), "one parameter"),
        ((np.ones((8, 16, 3)), lobes.ANISOTROPIC_GGX.within(alpha_y=0.3)), "isotropic"),
        ((np.ones((8, 16, 3)), lobes.GGX, 10**6), "size"),
        ((np.ones((8, 16, 3)), lobes.GGX, 16, 9), "levels"),
    ],
)
def test_faults_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        lights.prefilter(*arguments)
