"""Run the benchmarks and print a Markdown table. From the project's root: python -m tests.benchmarks [NAME ...]"""

import argparse
import importlib
import os
from pathlib import Path

from .figure import Figure


def amount(value: float, unit: str) -> str:
    if unit == "bytes":
        return f"{value / 1e6:,.1f} MB"
    return f"{value:.2f} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"


def row(figure: Figure) -> str:
    ratio = f"{figure.ratio:.{2 if figure.ratio >= 0.1 else 4}f}×"
    target = "" if figure.at_most is None else f"at most {figure.at_most:g}×"
    if figure.at_least is not None:
        ratio, target = f"{1 / figure.ratio:,.0f}× faster", f"at least {figure.at_least:g}× faster"
    baseline = f"{figure.baseline}: {amount(figure.baseline_value, figure.unit)}"
    met = {True: "yes", False: "**no**", None: ""}[figure.met]
    return f"| {figure.work} | {amount(figure.value, figure.unit)} | {baseline} | {ratio} | {target} | {met} |"


def main() -> None:
    # As in the application. It holds for the baselines too.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sources = sorted(Path(__file__).parent.glob("[!_]*.py"))
    known = [path.stem for path in sources if "\ndef measure(" in path.read_text(encoding="utf-8")]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)} (all)")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}. Choose from: {', '.join(known)}")
    print("| Work | Foldlab | Baseline | Ratio | Target | Met |\n|---|--:|---|--:|---|---|")
    for name in names:
        for figure in importlib.import_module(f"{__package__}.{name}").measure():
            print(row(figure), flush=True)


if __name__ == "__main__":
    main()
