"""What commands print: text, tables, progress and JSON."""
