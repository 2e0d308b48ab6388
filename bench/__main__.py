import argparse
import json
from pathlib import Path

from . import WORK, results
from .case import Run
from .cases import registry


def main() -> None:
    cases = registry()
    parser = argparse.ArgumentParser("python -m bench", description="Measures Sandur beside its peers.")
    parser.add_argument("cases", nargs="*", choices=cases, metavar="CASE", help=f"of {', '.join(cases)}")
    parser.add_argument("--quick", action="store_true", help="at a small size, into results-quick.json")
    parser.add_argument("--peers", nargs="*", metavar="PEER", help="run only these beside Sandur")
    parser.add_argument(
        "--into", type=Path, metavar="FILE", help="for the figures of one case, in place of results.json"
    )
    options = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    for name in options.cases or cases:
        case, run = cases[name], Run(options.quick, options.peers)
        print(f"{name}: {case.title}", flush=True)
        case.run(run)
        if options.into:
            options.into.write_text(json.dumps(run.figures))
            continue
        print(f"\n{results.tables(case, results.merge(name, run.figures, run.quick))}\n", flush=True)


if __name__ == "__main__":
    main()
