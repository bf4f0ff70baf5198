"""The card table in a browser, shared by the site and the `arena` command. It needs nothing of the server."""
