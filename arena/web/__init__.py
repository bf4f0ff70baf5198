"""The read-only site and its JSON API."""
