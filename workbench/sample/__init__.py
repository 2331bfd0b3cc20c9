"""The sample workspace that `workbench demo` serves."""
