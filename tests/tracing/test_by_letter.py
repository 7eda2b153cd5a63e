import json

from tests.support import cli


def test_the_steps_of_native_are_its_nodes_and_lead_to_its_fill():
    done = cli("trace", "open-4x4", "--min-score", 90, "--backend", "native", "--json")
    [trace], path = json.loads(done.stdout)["traces"], []
    *steps, last = trace["steps"]
    for step in steps:
        if step["event"] == "restrict":
            path.append(step)
        elif step["event"] == "undo":
            assert path.pop()["cell"] == step["cell"]
    assert sum(step["event"] == "restrict" for step in steps) == trace["stats"]["nodes"] > 0
    assert last["event"] == "fill"
    assert path
    for step in path:
        row, col = step["cell"]
        assert last["rows"][row - 1][col - 1] in step["letters"]
