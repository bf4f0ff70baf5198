"""The routes of the site's pages and downloads. Their numbers all come from arena.league.use_cases."""
