"""FlatZinc for Gecode, which then shares one table among all the sites of a length."""

from collections.abc import Iterator

from crossword_cp.encodings.table_model import TableModel, domain_text, names


def flatzinc_lines(model: TableModel, *, kept_percent: int = 0) -> Iterator[str]:
    """With `kept_percent`, each restart keeps that share of the last fill."""
    cells = ",".join(names(model.cells))
    pairs = (pair for lists in model.differing for pair in zip(*lists, strict=True))
    unequal = {pair: f"d{number}" for number, pair in enumerate(dict.fromkeys(pairs))}
    for number, extension in enumerate(model.extensions):
        size = len(extension.columns) * len(extension.columns[0])
        yield f"array [1..{size}] of int: t{number} = [{extension.rows(',', ',')}];"
    for variable, values in model.domains.items():
        yield f"var {domain_text(values)}: {variable};"
    for flag in unequal.values():
        yield f"var bool: {flag} :: var_is_introduced :: is_defined_var;"
    least, most = (sum(model.domains[v][end] for v in model.objective) for end in (0, -1))
    yield f"var {least}..{most + 1}: score;"  # Gecode mistakes a constant objective
    shape = f"1..{len(model.cells)}"
    yield f"array [{shape}] of var int: x :: output_array([{shape}]) = [{cells}];"
    for number, extension in enumerate(model.extensions):
        for scope in extension.scopes:
            yield f"constraint gecode_table_int([{','.join(scope)}], t{number});"
    for (one, other), flag in unequal.items():
        yield f"constraint int_ne_reif({one}, {other}, {flag});"
    for lists in model.differing:
        flags = map(unequal.__getitem__, zip(*lists, strict=True))
        yield f"constraint bool_clause([{','.join(flags)}], []);"
    for chosen in model.all_different:
        yield f"constraint all_different_int([{','.join(chosen)}]) :: domain;"
    for chosen, word, copies in model.at_most:
        yield f"constraint at_most_int({copies}, [{','.join(chosen)}], {word});"
    search = f"int_search([{cells}], dom_w_deg, indomain_min, complete)"
    if not model.objective:
        yield f"solve :: {search} satisfy;"
        return
    terms = ",".join(model.objective)
    yield f"constraint int_lin_eq([{'1,' * len(model.objective)}-1], [{terms},score], 0);"
    if kept_percent:
        search += f" :: relax_and_reconstruct([{cells}], {kept_percent})"
    yield f"solve :: {search} maximize score;"
