"""Packs: one zip file with a folder's results, and with all that made them."""

PACK_VERSION = 1
HEADER, SUITE, RESULTS = "pack.json", "suite.toml", "results"
MAX_PACK_BYTES = 1 << 30  # unpacked
MAX_PACK_FILES = 20_000
