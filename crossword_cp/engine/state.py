"""One search: the parts that its kernels work on. Each is declared beside those kernels."""

from __future__ import annotations

from crossword_cp.engine.domains.stock import Stock
from crossword_cp.engine.domains.store import Domains
from crossword_cp.engine.domains.trail import Trail
from crossword_cp.engine.jit.parts import Part
from crossword_cp.engine.lexicon import Lexicon
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.needs import Needs
from crossword_cp.engine.propagators.queue import Queue
from crossword_cp.engine.propagators.resources import Resources
from crossword_cp.engine.propagators.supply import Supply
from crossword_cp.engine.propagators.tables import Tables
from crossword_cp.engine.propagators.values import Values
from crossword_cp.engine.propagators.weights import Weights
from crossword_cp.engine.search.branching import Branching
from crossword_cp.engine.search.log import Log
from crossword_cp.engine.search.regions import Regions
from crossword_cp.engine.search.symmetry import Symmetry
from crossword_cp.engine.search.tree import Fills, Tree


class State(Part):
    lexicon: Lexicon
    network: Network
    domains: Domains
    trail: Trail
    queue: Queue
    tables: Tables
    stock: Stock
    supply: Supply
    resources: Resources
    needs: Needs
    values: Values
    weights: Weights
    branching: Branching
    tree: Tree
    regions: Regions
    symmetry: Symmetry
    fills: Fills
    log: Log
    work: int  # roughly in nanoseconds, but the same on every run
    budget: int  # a kernel pauses once `work` has passed this

    def __init__(self, network: Network, seed: int, batch: int, *, exhaustive: bool) -> None:
        self.lexicon, self.network = network.lexicon, network
        self.domains = Domains(network)
        self.trail = Trail(network)
        self.queue = Queue(network)
        self.tables = Tables(network, is_lazy=not exhaustive)
        self.stock = Stock(network)
        self.supply = Supply(network)
        self.resources = Resources(network)
        self.needs = Needs(network)
        self.values = Values()
        self.weights = Weights(network)
        self.branching = Branching(network, seed)
        self.regions = Regions(network)
        self.symmetry = Symmetry(network)
        self.log = Log(network)
        self.tree = Tree(network, exhaustive=exhaustive)
        self.fills = Fills(network, batch)
