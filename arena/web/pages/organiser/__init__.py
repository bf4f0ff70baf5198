"""The organiser's pages, under /organise."""
