"""Other tools' files, one a module, listed in `registry`."""
