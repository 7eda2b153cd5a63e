import re

from tests.support import ROOT, cli, write


def test_a_right_answer_with_a_false_proof_is_a_finding():
    text = (ROOT / "docs" / "proofs.md").read_text()
    solver = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    write("p.py", solver.replace("if engine.is_dead else", "if True else"))
    flags = "validate", "--backend", "p.py:Proving", "--cases", 10, "--skip", "mid-sized"
    assert cli(*flags).returncode == 0
    done = cli(*flags, "--prove")
    assert (done.returncode, "its proof does not check" in done.stdout) == (4, True)
