"""House bots: a view in, an action out."""
