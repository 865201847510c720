import drjit
import mitsuba
import numpy as np
from scipy import integrate, optimize

import shadefit
from shadefit import fuzz
from support.memory_limit import limit_note
from support.numpy_twin import numpy_twin
from support.timing import Row, best_time, compare

RNG = np.random.default_rng(11)


def directions(count):
    w = RNG.normal(size=(count, 3))
    w[:, 2] = np.abs(w[:, 2])
    return w / np.linalg.norm(w, axis=1, keepdims=True)


def numpy_p_s(mu, x, c, alpha):
    k, q = alpha * alpha - 1, 2 * x * c - mu
    w, area2 = x * x + c * c - mu * q, 1 + k * x * x
    e1, e2 = k * q - mu, -1 - k * (mu * q + w)
    third = e1 / 3
    p, r = third * third - e2 / 3, third * (third * third - e2 / 2) + alpha * alpha * mu / 2
    root = np.sqrt(p)
    root = third + 2 * root * np.cos(np.arccos(np.clip(r / (p * root), -1, 1)) / 3)
    m1 = mu + k * (2 * x * c + k * x * x * q)
    m2 = 1 + k * x * x * (2 + k * w) + k * (c + k * x * q) ** 2
    cofactor = root * (root - e1) + e2
    aligned = np.sqrt(np.maximum((m2 + (root - e1) * m1) / area2 + cofactor, 0))
    return np.clip(1 - root * aligned / (cofactor + root * (2 * root - e1)), 0, 1)


def scipy_p_s(u, t, alpha):
    from math import cos, pi, sin, sqrt

    (ux, uy, uz), (tx, ty, tz) = u.tolist(), t.tolist()
    scale = 4 * pi * alpha * sqrt(1 + (alpha**2 - 1) * float(u @ t) ** 2)

    def phase(z, turn):
        hx, hy, hz = ux + sqrt(1 - z * z) * cos(turn), uy + sqrt(1 - z * z) * sin(turn), uz + z
        along = (hx * tx + hy * ty + hz * tz) ** 2 / (hx * hx + hy * hy + hz * hz)
        return 1 / (scale * (1 + (alpha**-2 - 1) * along) ** 2)

    return 1 - integrate.dblquad(phase, 0, 2 * pi, 0, 1, epsabs=1e-6, epsrel=0)[0]


def p_s_rows():
    u, t, alpha = directions(10**6), directions(10**6), RNG.uniform(0.15, 1, 10**6)
    for dtype in ("float32", "float64"):
        x = [a.astype(dtype) for a in (u[:, 2], np.sum(u * t, 1), t[:, 2], alpha)]
        assert np.abs(fuzz.p_s(*x) - numpy_p_s(*x)).max() < 1e-3
        row = compare(
            f"P_s, 10⁶ {dtype}", lambda x=x: fuzz.p_s(*x), "NumPy", lambda x=x: numpy_p_s(*x), 10
        )
        yield row
    slow = (
        best_time(
            lambda: [scipy_p_s(*point) for point in zip(u[:10], t, alpha.tolist(), strict=False)]
        )
        / 10
    )
    yield Row("P_s, per value of 10⁶", row.ours / 10**6, "SciPy dblquad at 1e-6", slow, 1000)
    yield compare(
        "P_s, one value",
        lambda: fuzz.p_s(0.8, 0.9, 0.92, 0.53),
        "np.hypot",
        lambda: np.hypot(0.8, 0.9),
        1 / 3,
    )


def mitsuba_rows():
    mitsuba.set_variant("llvm_ad_rgb")
    matrix = [1, 1, 0.16], [0, 0, 0]
    loaders = {
        "C": lambda w: drjit.unravel(mitsuba.Vector3f, mitsuba.Float(w.ravel())),
        "F": lambda w: mitsuba.Vector3f(*w.T),
    }
    for order, layout in (("C", "xyz rows"), ("F", "planar")):
        u, v = (directions(4 * 10**6).astype("f4", order=order) for _ in range(2))

        def theirs(u=u, v=v, load=loaders[order]):
            wi, wo, s = load(u), load(v), mitsuba.SGGXPhaseFunctionParams(*matrix)
            value = 0.25 * mitsuba.sggx_pdf(drjit.normalize(wi + wo), s)
            return (value / mitsuba.sggx_projected_area(wi, s)).numpy()

        def ours(u=u, v=v):
            return fuzz.sggx_phase(u, v, *matrix)

        assert np.quantile(np.abs(theirs() / ours() - 1), 0.99) < 1e-3
        task, note = f"SGGX phase, 4×10⁶ float32, {layout}", limit_note(len(u), 6, 1)
        yield compare(task, ours, "Mitsuba 3 (LLVM)", theirs, 2, note)


def slab_rows():
    """Isotropic fibres, for which Mitsuba's slab is ours. It is reciprocal, so the radiance under a
    white sky is the albedo for light from the view's direction."""
    mitsuba.set_variant("llvm_ad_rgb")
    transform, density, fibres, base = mitsuba.ScalarTransform4f, 0.5, [0.9, 0.6, 0.3], 0.5
    view, side, samples = [0.6, 0, 0.8], 64, 256
    medium = {"type": "homogeneous", "sigma_t": density, "albedo": {"type": "rgb", "value": fibres}}
    scene = mitsuba.load_dict(
        {
            "type": "scene",
            "integrator": {"type": "volpath", "max_depth": -1},
            "sky": {"type": "constant"},
            "sensor": {
                "type": "orthographic",
                "to_world": transform().look_at(
                    np.multiply(view, 9).tolist(), [0, 0, 0], [0, 1, 0]
                ),
                "film": {
                    "type": "hdrfilm",
                    "width": side,
                    "height": side,
                    "rfilter": {"type": "box"},
                },
            },
            "layer": {
                "type": "cube",
                "to_world": transform().scale([300, 300, 1]),
                "bsdf": {"type": "null"},
                "interior": medium,
            },
            "base": {
                "type": "rectangle",
                "to_world": transform().scale(300),
                "bsdf": {"type": "diffuse", "reflectance": base},
            },
        }
    )

    def theirs():
        return np.array(mitsuba.render(scene, spp=samples)).mean((0, 1), dtype=float)

    def ours():
        up = [0, 0, 1]
        return fuzz.walk(up, up, view, up, fibres, density, 1, base, paths=side * side * samples)

    gap, error = np.abs(theirs() - ours().albedo).max(), ours().albedo_error.max()
    note = f"albedos within {gap:.1g}; our standard error is {error:.1g}"
    assert gap < 8 * error, note
    yield compare("Path-traced slab, 10⁶ paths", ours, "Mitsuba 3 volpath (LLVM)", theirs, 20, note)


def material_rows():
    light = fuzz.CRUSHED_VELVET.direct_light
    vectors = [directions(10**6).astype("f4") for _ in range(4)]
    twin, lanes = numpy_twin(light), [lane for w in vectors for lane in w.T.copy()]
    yield compare(
        "crushed velvet, 10⁶ float32",
        lambda: light(*vectors, 0.9, 0.2),
        "NumPy",
        lambda: twin(*lanes, *[0.9] * 3, *[0.2] * 3),
        10,
    )


def fit_rows():
    def model(mu, x, a0, a1, a2, a3, a4, a5, b1, b2, b3, b4, b5):
        below = 1 + mu * (b1 + b3 * mu + b4 * x) + x * (b2 + b5 * x)
        return 0.5 + (a0 + mu * (a1 + a3 * mu + a4 * x) + x * (a2 + a5 * x)) / np.sqrt(
            np.maximum(below, 0.01)
        )

    u, t = directions(4000), np.array([np.sin(0.6), 0, np.cos(0.6)])
    table = (u[:, 2], u @ t, fuzz.p_s(u[:, 2], u @ t, t[2], 0.4))
    start = dict.fromkeys(model.__code__.co_varnames[2:13], 0.0) | {"b5": -0.84}

    def ours():
        return shadefit.fit(model, table, params=start, norm="rms", starts=1).rms_error

    def theirs(method):
        found = optimize.least_squares(
            lambda c: model(*table[:2], *c) - table[2], list(start.values()), method=method
        )
        return np.sqrt(np.mean(found.fun**2))

    slow, method = min((best_time(lambda m=m: theirs(m)), m) for m in ("lm", "trf"))
    note = f"RMS error {ours():.4g} against {theirs(method):.4g}"
    yield Row(
        "Nonlinear fit, 11 constants, 4000 points",
        best_time(ours),
        f"SciPy least_squares ({method})",
        slow,
        5,
        note,
    )


def rows():
    yield from p_s_rows()
    yield from mitsuba_rows()
    yield from slab_rows()
    yield from material_rows()
    yield from fit_rows()
