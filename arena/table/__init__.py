"""A person's game against bots, in the browser: what `arena table` and the site's Play pages share."""
