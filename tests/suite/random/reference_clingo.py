"""Solves ASP programs with current clingo, as a reference for the random tests.

Prints clingo's version. Then reads one program per line, as a JSON string, and prints a JSON list
of the shown atoms that are true in at least one answer set.
"""

import json
import sys

import clingo


def find_brave_consequences(program: str) -> list[str]:
    # clingo's merging of equivalent atoms gives wrong results with `#edge` and disjunctions.
    control = clingo.Control(["--models=0", "--enum-mode=brave", "--eq=0", "--warn=none"])
    control.add("base", [], program)
    control.ground([("base", [])])
    atoms: list[str] = []
    with control.solve(yield_=True) as models:
        for model in models:
            atoms = [str(symbol) for symbol in model.symbols(shown=True)]
    return atoms


def main() -> None:
    print(json.dumps(clingo.version()), flush=True)
    for line in sys.stdin.buffer:
        try:
            print(json.dumps(find_brave_consequences(json.loads(line))), flush=True)
        except RuntimeError as error:
            print(json.dumps(str(error)), flush=True)


if __name__ == "__main__":
    main()
