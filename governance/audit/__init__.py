"""The trail as an auditor uses it: read, filter, verify, export and erase."""
