"""From a folder's records to figures, tables and plots."""
