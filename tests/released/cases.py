"""What is asked of a release: tables, command lines and library calls. A case's text is its key in the results."""

import math
import shutil
from datetime import date, timedelta
from itertools import product
from random import Random

import numpy as np

EXAMPLES = ("auto-mpg.csv", "co2.csv", "employment.csv", "houses.csv")


def _trial(rows, seed, awkward=False):
    chance = Random(seed).random
    lines = ["x,u,w,day,kind,site,fold,y" + ",gappy,rare,spike,flat,twice" * awkward]
    for row in range(rows):
        x, u, w = round(0.5 + 6 * chance(), 3), round(4 * chance() - 2, 3), round(100 * chance(), 1)
        kind, day = int(3 * chance()), date(2019, 1, 1) + timedelta(row * 1500 // rows)
        y = 9 + 3 * math.sin(x) + x * u / 2 + kind + math.sin(day.toordinal() / 58.13) + chance() + chance()
        cells = [x, u, w, day, "abc"[kind], f"s{int(12 * chance())}", row % 4, round(y, 4)]
        if awkward:
            rare = {7: "once", 20: "twice", 41: "twice"}.get(row, "pq"[row % 2])
            cells += ["" if row % 7 == 3 else round(chance(), 3), rare, int(row == 11), 5, 2 * x]
            cells[7] = "NA" if row == 30 else cells[7]
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines) + "\n"


def write_tables(folder, examples):
    small = _trial(80, 1)
    tables = {
        "small.csv": small,
        "tiny.csv": _trial(9, 2),
        "awkward.csv": _trial(70, 3, awkward=True),
        "below.csv": _trial(4_999, 4),
        "large.csv": _trial(6_000, 5),
        "repeats.csv": small + "".join(small.splitlines(keepends=True)[1:25]),
        "levels.csv": "x,y\n" + "".join(f"{row % 4},{row % 4 + row * 7 % 5}\n" for row in range(40)),
        "new.csv": "x,u,w,day,kind,gappy\n2,0.5,40,2020-05-05,a,0.5\n9,1,5,2024-01-01,c,0.1\n"
        ",0,1,2021-01-01,b,\n3,-1,60,2019-07-07,unheard,0.9\n-1,0,50,2022-02-02,b,0.3\n",
        "german.csv": "Bericht\nTag;Preis;Menge;PLZ\n"
        + "".join(f"0{n % 9 + 1}.0{n % 7 + 1}.2020;1.{n:03},5;{n * n % 17 or '-99'};{n % 3}\n" for n in range(24)),
    }
    for name, text in tables.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in EXAMPLES:
        shutil.copy(examples / name, folder)


def _each(*choices):
    """Every way to take one line from each text."""
    lines = ([line.strip() for line in choice.strip().splitlines()] for choice in choices)
    return [" ".join(filter(None, parts)) for parts in product(*lines)]


_FAMILIES = """
    --x x --max-degree 6
    --x x u kind --max-degree 3
    --x x u --max-degree 3 --interactions
    --x x u w --max-degree 2 --keep-top 2
    --x x u --features log(x),x*u,sin(x)
    --x x u --family spline --max-degree 4
    --x day x --family fourier --max-degree 3
    --x x kind --ridge-degree 4
"""
_METHODS = """
    --method kfold
    --method loo
    --method holdout
    --method time
    --method group --group-column site
    --method duplicates
    --fold-column fold
"""
_MODEL_FLAGS = """
    --x x
    --x x --max-degree 0
    --x x --max-degree 25
    --x x --degree 12
    --x x --degree 2 --max-degree 1
    --x x --rule one-se
    --x x --rule best
    --x x --no-intercept
    --x x kind --no-intercept --max-degree 3
    --x kind
    --x kind site --max-degree 2
    --x day --max-degree 4
    --x x --x u --max-degree 2
    --x x u kind --interactions --max-degree 2
    --x x u --interactions --no-intercept --max-degree 2
    --all-x --max-degree 1
    --all-x --max-degree 1 --group-column site
    --x x u w --keep-top 9 --max-degree 2
    --x x u --features x,x^2
    --x x --features sqrt(x),1/x --no-intercept
    --x x --family features --features exp(-x) --degree 1
    --x x --family spline
    --x x kind --family spline --no-intercept --max-degree 3
    --x x u w --family spline --keep-top 1 --max-degree 3
    --x x --family fourier
    --x x --period 6.283 --max-degree 3
    --x x --trend-degree 0 --max-degree 3
    --x day kind --period 365.25 --trend-degree 2 --max-degree 2 --no-intercept
    --x x u w --family fourier --keep-top 2 --max-degree 2
    --x x --family ridge
    --x x --family ridge --degree 20 --max-degree 3
    --x x u --ridge-degree 2 --interactions --rule one-se
    --x x u w --ridge-degree 1 --keep-top 2
    --x x --ridge-degree 3 --no-intercept
"""
_SPLIT_FLAGS = """
    --folds 2
    --folds 5 --seed 7
    --folds 72
    --seed 2147483647
    --test-fraction 0
    --test-fraction 0.35 --assess
    --validation-fraction 0.3
    --method holdout --validation-fraction 0.3 --folds 3
    --method loo --folds 3 --test-fraction 0
    --group-column site --folds 3
    --group-column kind
    --time-column day --folds 4 --assess
    --time-column fold
    --fold-column kind --folds 7 --test-fraction 0
"""
_REFUSED = """
    --x nothing
    --x y
    --x x x
    --x x --all-x
    --x x --family cubic
    --x x --family features
    --x x --features log(
    --x x --features z
    --x x --features x --family spline
    --x x --features x --ridge-degree 2
    --x x --features x --keep-top 1
    --x x --features x --interactions
    --x x --features x --degree 5
    --x x --period 2 --family polynomial
    --x x --trend-degree 2 --ridge-degree 2
    --x x --family spline --interactions
    --x x --family fourier --interactions
    --x kind --family spline
    --x kind --family fourier
    --x x --max-degree 41
    --x x --max-degree -1
    --x x --degree 41
    --x x --degree -1
    --x x --family ridge --degree 25
    --x x --ridge-degree 0
    --x x --ridge-degree 41
    --x x --trend-degree 41
    --x x --period 0
    --x x --period nan
    --x x --keep-top 0
    --x x --folds 1
    --x x --folds 73
    --x x --method group
    --x x --method loo --group-column site
    --x x --method time --fold-column fold
    --x x --group-column site --time-column day
    --x x --group-column nothing
    --x x --test-fraction 1
    --x x --test-fraction -0.1
    --x x --method holdout --validation-fraction 0
    --x x --seed -1
    --x x --seed 2147483648
    --x x --refit
    --x x --assess --test-fraction 0
    --x x --save small.csv
    --x x site --predict new.csv
"""
_AWKWARD = """
    --x x gappy --max-degree 2 --predict new.csv
    --x gappy --family spline --max-degree 2
    --x x rare --max-degree 2
    --x x rare --max-degree 2 --method loo
    --x x rare --ridge-degree 2
    --x x spike --max-degree 2
    --x spike --max-degree 2
    --x x flat --max-degree 2
    --x flat
    --x x twice --max-degree 2
    --x x --features x,2*x,x^2
    --x x u --features x,log(u)
    --x x --group-column gappy --max-degree 2
    --all-x --max-degree 1
"""
_OTHER_TABLES = """
    small.csv
    small.csv --y kind --x x
    absent.csv --y y --x x
    tiny.csv --y y --x x
    tiny.csv --y y --x x --degree 9
    tiny.csv --y y --x x u --method loo
    tiny.csv --y y --x x --family spline
    tiny.csv --y y --x x --family ridge
    levels.csv --y y --x x
    levels.csv --y y --x x --method duplicates
    levels.csv --y y --x x --kind x=category
    repeats.csv --y y --x x --max-degree 4
    repeats.csv --y y --x x --max-degree 4 --method duplicates --assess
    german.csv --y Preis --x Menge PLZ --missing=-99 --kind PLZ=category --max-degree 2
    auto-mpg.csv --y mpg --x horsepower --method loo --test-fraction 0
    auto-mpg.csv --y mpg --x horsepower weight origin --max-degree 3 --assess --refit
    auto-mpg.csv --y mpg --x weight year --interactions --max-degree 3 --group-column cylinders
    houses.csv --y price --x living_area wall --max-degree 4 --assess
    houses.csv --y price --all-x --max-degree 2
    co2.csv --y co2 --x date --trend-degree 2 --max-degree 4 --method time --assess
    co2.csv --y co2 --x date --max-degree 5
    employment.csv --y construction --x month --family spline --method time
"""
_INSPECTED = """
    small.csv
    awkward.csv
    large.csv
    absent.csv
    german.csv
    german.csv --separator semicolon --decimal comma --header-row 2 --date-order mdy
    german.csv --missing=-99 --kind PLZ=category
    levels.csv --header-row none
    levels.csv --kind nothing=date
"""
_OVER_ANY_PROJECT = """
    --rule best --degree 1 --assess --refit
    --family polynomial
    --seed 3 --assess
"""
_OVER_REMEMBERED = """
    --family features
    --family ridge
    --family fourier
    --family spline
    --family polynomial
    --features x
    --ridge-degree 2
    --period 3
    --trend-degree 0
    --interactions
    --keep-top 1
    --max-degree 2
    --degree 7
    --x u x
    --y w
    --all-x --max-degree 1
    --method kfold
    --method kfold --folds 3
    --method group
    --method time
    --method holdout
    --test-fraction 0.3 --assess
    --predict new.csv
"""
_MENDED = """
    unfinished-feature.foldlab --features log(x)
    unfinished-numbers.foldlab --ridge-degree 2 --keep-top 1 --period 3
    unfinished-numbers.foldlab --ridge-degree 2 --keep-top 1
    unfinished-split.foldlab --group-column site --folds 3 --test-fraction 0.2 --validation-fraction 0.2
    unfinished-inputs.foldlab --x x
"""

TABLE_COMMANDS = [
    *_each("analyze small.csv --y y", _FAMILIES, _METHODS, "--assess"),
    *_each("analyze small.csv --y y", _FAMILIES, "--predict new.csv\n--predict new.csv --assess --refit"),
    *_each("analyze small.csv --y y", _MODEL_FLAGS + _REFUSED.lstrip()),
    *_each("analyze small.csv --y y --x x --max-degree 4", _SPLIT_FLAGS),
    *_each("analyze awkward.csv --y y", _AWKWARD),
    *_each("analyze below.csv --y y --test-fraction 0", _FAMILIES),
    *_each("analyze large.csv --y y", _FAMILIES, "--assess\n--method loo\n--time-column day\n--group-column site"),
    *_each("analyze", _OTHER_TABLES),
    *_each("inspect", _INSPECTED + "\n".join(EXAMPLES)),
]


def project_commands(names):
    return [
        *_each("analyze", "\n".join(names), "--json\n--assess"),
        *_each("analyze", "\n".join(name for name in names if "method" not in name), _OVER_ANY_PROJECT),
        *_each("analyze", "remembered.foldlab\nremembered-features.foldlab", _OVER_REMEMBERED),
        *_each("analyze", _MENDED),
    ]


def _pairs(rows):
    chance = Random(rows).random
    x = [10 * chance() for _ in range(rows)]
    return x, [math.sin(value) + chance() for value in x]


_X, _Y = _pairs(50)
LIBRARY_CALLS = {
    "defaults": (_X, _Y, {}),
    "positional": (_X, _Y, 4, 5, 3, {}),
    "degree 20": (_X, _Y, {"max_degree": 20, "folds": 10, "seed": 1}),
    "leave-one-out": (_X, _Y, {"folds": "loo"}),
    "labels": (_X, _Y, {"folds": list("abcde") * 10, "max_degree": 5}),
    "dates": (np.datetime64("2020-01-01") + np.arange(50) * 9, _Y, {"max_degree": 5}),
    "far from zero": (np.add(_X, 1e6), _Y, {"max_degree": 5}),
    "few rows": (*_pairs(6), {}),
    "few values": ([0, 1, 2] * 10, _Y[:30], {"max_degree": 4}),
    "4,999 rows": (*_pairs(4_999), {}),
    "20,000 rows": (*_pairs(20_000), {}),
    "20,000 rows, leave-one-out": (*_pairs(20_000), {"folds": "loo"}),
    "unequal lengths": (_X, _Y[1:], {}),
    "a gap": ([math.nan, *_X[1:]], _Y, {}),
    "one fold": (_X, _Y, {"folds": 1}),
    "degree 41": (_X, _Y, {"max_degree": 41}),
}
