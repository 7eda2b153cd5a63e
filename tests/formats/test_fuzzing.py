from tests.formats.fuzzing import fuzz


def test_damaged_files_are_read_or_refused(tmp_path):
    outcomes = fuzz(tmp_path, 0, lambda number: number < 3_000)
    assert min(outcomes["read"], outcomes["refused"]) > 300
