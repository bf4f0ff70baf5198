"""The checks that every game must pass, ours and others alike. `arena game check` runs them."""
