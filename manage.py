#!/usr/bin/env python
"""Django's usual commands."""

import os
import sys

from django.core.management import execute_from_command_line

from governance.core import home

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    home.create()
    execute_from_command_line(sys.argv)
