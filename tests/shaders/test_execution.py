"""Every function of every baked header runs, and agrees with the core. New ones join by themselves."""

import functools

import pytest

from shadefit.bake import topics
from support.baked import default_headers
from support.shader_checks import LANGUAGES, batches_of, execute, faults_in


@functools.cache
def batches(topic):
    return [
        (header, batch)
        for header in default_headers(topic)
        for batch in batches_of(header.functions(), header.luts)
    ]


@functools.cache
def emitted(topic, language):
    return {header.name: header.emit(language) for header in default_headers(topic)}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("topic", topics.NAMES)
def test_functions_agree_with_the_core(topic, language):
    faults = []
    for header, batch in batches(topic):
        text = emitted(topic, language)[header.name]
        faults += faults_in(batch, execute(language, text, header.name, batch))
    assert not faults, "\n".join(faults)


def test_a_wrong_constant_is_caught():
    header, batch = batches("fuzz")[0]
    text = emitted("fuzz", "wgsl")["fuzz"].replace("0.85 * sqrt", "0.8501 * sqrt")
    (fault,) = faults_in(batch, execute("wgsl", text, header.name, batch))
    assert fault.startswith("alpha_from_spread")
