"""Noisy rows of a known law, and what a search makes of them."""

import numpy as np

from engine.data.formulas.parser import parse_formulas
from engine.data.sample import Sample, Variable
from engine.models.discover.findings import Discovery
from engine.models.discover.text import text_of
from engine.models.discover.trees import tree_of

EVERY_FUNCTION = {"exp", "log", "sin", "cos", "tanh", "atan"}


def values(formula, names, x):
    return parse_formulas(formula, names)[0].values(x)


def table(law, rows=120, noise=0.01, relative=False, seed=0, **ranges):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.uniform(*ends, rows) for ends in ranges.values()])
    truth = values(law, list(ranges), x)
    scatter = noise * (np.abs(truth) if relative else truth.std())
    return Sample(tuple(map(Variable, ranges)), x, truth + scatter * random.normal(size=rows))


def findings_of(sample, functions=EVERY_FUNCTION, **options):
    discovery = Discovery(sample, functions, **options)
    list(discovery.steps())
    return discovery.findings()


def written(formula, sample):
    return text_of(tree_of(formula), [variable.name for variable in sample.variables])


def answer(sample, **options):
    findings = findings_of(sample, **options)
    return written(findings.front[findings.chosen].formula, sample)
