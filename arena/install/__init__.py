"""What an installation holds besides Python source: the compiled engine and the bundled files."""
