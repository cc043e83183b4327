from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

from engine import InputError, analyze, read_table
from resources import EXAMPLES

CARS = EXAMPLES / "auto-mpg.csv"


READERS = (
    read_table,
    pd.read_csv,
    partial(pl.read_csv, infer_schema_length=None),
    lambda path: pd.read_csv(path).to_dict("list"),
)


@pytest.mark.parametrize("read", READERS)
def test_a_path_a_table_and_a_frame_give_the_same_result(read):
    options = {"y": "mpg", "x": ["horsepower", "origin"], "max_degree": 2, "transform_y": "log"}
    expected, found = analyze(CARS, **options), analyze(read(CARS), **options)
    assert found.model.terms == expected.model.terms
    np.testing.assert_allclose(found.model.coefficients, expected.model.coefficients, rtol=1e-9)
    np.testing.assert_allclose(found.predict(read(CARS)).high, expected.predict(CARS).high, rtol=1e-9)


def test_the_search_is_an_option():
    result = analyze(CARS, y="mpg", x=["weight", "year"], auto=True, folds=3)
    assert result.search.nested_mse < 12 and result.importance[0].input == "weight"
    found = result.predict({"weight": [2000, 9000], "year": [1980, 1980]})
    assert found.extrapolated.tolist() == [False, True] and (found.low < found.value).all()


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="colour"):
        analyze(CARS, y="mpg", x="weight", colour="red")
    with pytest.raises(InputError, match="--auto chooses the model"):
        analyze(CARS, y="mpg", x="weight", auto=True, family="ridge")
