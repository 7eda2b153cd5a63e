"""One sound solver with a switch for each of many realistic faults."""

import time
from collections import Counter

_cache = {}


def _sites(rows, fault):
    lines = [[(r, c) for c in range(len(rows[0]))] for r in range(len(rows))]
    columns = list(zip(*lines, strict=True))
    found = []
    for line in lines + (columns[: len(rows)] if fault == "assumes-square" else columns):
        run = []
        for cell in (*line, None):
            if cell and rows[cell[0]][cell[1]] != "#":
                run.append(cell)
                continue
            shortest = {"skips-short-sites": 3, "fills-lone-cells": 1}.get(fault, 2)
            if len(run) >= shortest and (cell or fault != "drops-edge-sites"):
                found.append(run)
            run = []
    if fault == "keys-sites-by-start":
        return list({(site[0], len(site)): site for site in found}.values())
    if fault == "trusts-given-sites":
        return [site for site in found if any(rows[r][c] == "." for r, c in site)]
    return found


def _usable(words, fault):
    if fault == "merges-repeats":
        return list(dict.fromkeys(words))
    if fault == "word-mask-of-64":
        return [w for n, w in enumerate(words) if sum(len(v) == len(w) for v in words[:n]) < 64]
    if fault == "indexes-words-by-byte":
        seen = Counter()
        return [w for w in words if seen.update([len(w)]) or seen[len(w)] <= 256]
    if fault == "letter-mask-of-32":
        letters = sorted(set("".join(words)))[:32]
        return [word for word in words if set(word) <= set(letters)]
    if fault == "measures-bytes":
        return [word for word in words if len(word.encode()) == len(word)]
    if fault == "caches-by-size":
        return _cache.setdefault(len(words), words)
    return words


def solve(rows, words, fault=None):
    stock = Counter(_usable(words, fault))
    grid = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
    sites = _sites(rows, fault)
    if fault == "crashes-without-sites":
        max(map(len, sites))
    if fault == "needs-every-word" and len(words) != len(sites):
        return
    while fault == "hangs-on-palindromes" and any(len(w) > 2 and w == w[::-1] for w in words):
        time.sleep(1)
    if fault == "overwrites-givens":
        grid.update((cell, ".") for site in sites for cell in site)

    def candidates(site):
        fit = [word for word in stock if stock[word] > 0 and len(word) == len(site)]
        for at, cell in enumerate(site):
            fit = fit if grid[cell] == "." else [word for word in fit if word[at] == grid[cell]]
        return [w for w in fit for _ in range(stock[w] if fault == "tries-each-copy" else 1)]

    def search(left):
        if not left:
            yield ["".join(grid[r, c] for c in range(len(rows[0]))) for r in range(len(rows))]
            return
        site = min(left, key=lambda site: len(candidates(site)))
        before = {cell: grid[cell] for cell in site}
        for word in candidates(site)[: 1 if fault == "never-backtracks" else None]:
            grid.update(zip(site, word, strict=True))
            stock[word] -= fault != "reuses-words"
            yield from search([other for other in left if other is not site])
            stock[word] += fault not in ("reuses-words", "keeps-words-used")
            grid.update(dict.fromkeys(site, ".") if fault == "erases-crossings" else before)

    yield from search(sites)


def first_only(rows, words, fault=None):
    return next(solve(rows, words, fault), None)
