"""The Python interface in a real Jupyter kernel."""

import nbformat
from nbclient import NotebookClient

CELLS = [
    """from crossword_cp import *
def mine(words, grid):
    return solve_crossword(words, grid)
class Nothing(Backend):
    def fills(self):
        return iter(())
result = solve(Puzzle.of(["..."], ["<b>"]))
result""",
    "result.fills[0]",
    'compare(load("no-fill-crossing"), [mine, Nothing])',
    """open("s.toml", "w").write('[[instance]]\\npuzzle = "lesson"')
results = bench("s.toml", "out", backends=["forward", mine, Nothing])
results""",
    "results.plots()[0]",
    '[row["verdict"] for row in load_results("out").rows()]',
]


def test_functions_and_classes_from_cells_run_and_results_display():
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, timeout=200).execute()
    result, fill, comparison, results, plot, verdicts = (c.outputs[-1].data for c in notebook.cells)
    assert all(
        "&lt;" in each["text/html"] and "<b>" not in each["text/html"] for each in (result, fill)
    )
    assert comparison["text/html"].count("confirmed") == 2
    assert all(part in results["text/html"] for part in ("Disagreements", "<table", "<svg"))
    assert plot["image/svg+xml"].startswith("<svg")
    assert verdicts["text/plain"] == "['confirmed', 'confirmed', 'wrong']"
