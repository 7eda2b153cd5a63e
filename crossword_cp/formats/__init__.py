"""Reading and writing files. docs/formats.md describes them."""
