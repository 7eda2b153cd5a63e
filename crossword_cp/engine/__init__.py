"""The compiled engine behind `native`. See docs/engine.md."""
