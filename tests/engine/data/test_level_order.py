import pytest

from engine.data.level_order import in_meaningful_order
from engine.io.read.reading import read_table

ORDERS = [
    "<25|25-29|30-35|>35",
    "<1l|1-1.5l|1.5-2l|>2l",
    "Under 18|18 to 24|25 to 64|65 or older|Prefer not to say",
    "(-Inf,5]|(5,10]|(10,100]|(100,200]|(200, Inf]",
    "less than $5,000|$5,000-$9,999|$10,000-$49,999|$50k+",
    "placebo|50 mg|500 mg|1 g",
    "baseline|2 weeks|6 months|1 year",
    "-10|-2|0|1,25|1,5|2|10",
    "site 2|site 10|site 11",
    "Low|Medium|High|Unknown",
    "Placebo|low dose|high dose",
    "L|M|H",
    "S|M|L|XL",
    "Jan|Feb|Mar|Apr|May|Dec",
    "Thur|Fri|Sat|Sun",
    "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree|Don't know",
    "never|rarely|sometimes|often|always",
    "none|mild|moderate|severe",
    "never smoked|former|current",
    "no|Yes",
    "pre|post",
    "Control|Aspirin|Zinc",
    "non-diabetic|diabetic",
    # These show no order.
    "Black|Other|White",
    "M|S",
    "DK|NO|SE",
    "Alice|May|Zoe",
]


@pytest.mark.parametrize("order", ORDERS)
def test_levels_follow_their_meaning(order):
    levels = tuple(order.split("|"))
    assert in_meaningful_order(tuple(sorted(levels))) == levels


def test_a_thousand_numbered_levels_count_up():
    levels = ("Control", *(f"{stem} {number}" for stem in ("Depot", "Store") for number in range(1, 501)), "Other")
    assert in_meaningful_order(tuple(sorted(levels))) == levels


@pytest.mark.parametrize("repeats", [2, 40_000])
def test_a_file_of_any_size_is_read_in_that_order(tmp_path, repeats):
    path = tmp_path / "doses.csv"
    path.write_text("dose,y\n" + "high,3.5\nlow,1.5\nmedium,2.5\n" * repeats)
    dose = read_table(path).table.column("dose")
    assert dose.levels == ("low", "medium", "high")
    assert dose.values[:3].tolist() == [2, 0, 1]
