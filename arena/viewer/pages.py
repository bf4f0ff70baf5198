"""The static files, and the page that holds the table where there is no site around it."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

STATIC = Path(__file__).with_name("static")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
"""Sent with every reply, by the site and by the local server."""


def page(title: str, head: str, body: str) -> str:
    """Return a whole document. `head` and `body` are markup, and `title` is text."""
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)} · Card Arena</title>
{head}
</head>
<body><main><div class="wrap stack">{body}</div></main></body>
</html>
"""


def served_page(title: str, body: str, styles: Sequence[str], script: str) -> str:
    """Return a page that loads static files by name, after page.css."""
    links = "".join(f'<link rel="stylesheet" href="/static/{name}">' for name in ("page.css", *styles))
    return page(title, f'{links}<script type="module" src="/static/{script}"></script>', body)
