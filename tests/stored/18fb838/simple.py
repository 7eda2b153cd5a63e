from collections import Counter

from crossword_cp import Backend


class Simple(Backend):
    supports = frozenset({*Backend.supports, "best", "shared-substrings", "events"})

    def fills(self):
        problem, best = self.problem, None
        points = {s: dict(zip(s.candidates, problem.scores(s), strict=True)) for s in problem.sites}
        for placed in self.search({s: problem.fitting(s) for s in problem.sites}, {}, Counter()):
            score = sum(points[site][word] for site, word in placed.items())
            if self.run.task != "best" or best is None or score > best:
                best = score
                yield problem.filled(placed)

    def search(self, domains, placed, used):
        if not domains:
            yield placed
            return
        problem, site = self.problem, min(domains, key=lambda site: len(domains[site]))
        for word in self.run.trying(site, domains[site], "it has the fewest candidates"):
            now_used = used + Counter(problem.uses(site, word))
            if any(now_used[item] > problem.stock(item) for item in problem.uses(site, word)):
                self.run.dead_end()
                continue
            rest = {other: words for other, words in domains.items() if other is not site}
            for here, other, there in problem.crossings(site):
                if other in rest:
                    rest[other] = [w for w in rest[other] if w[there] == word[here]]
                    self.run.revise({other: rest[other]})
            yield from self.search(rest, {**placed, site: word}, now_used)
