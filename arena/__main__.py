"""`python -m arena`, which is how an editor's debugger starts a command."""

from arena.cli.main import main

if __name__ == "__main__":
    main()
