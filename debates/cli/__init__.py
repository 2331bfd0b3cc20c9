"""Commands, named in `workbench.cli`."""
