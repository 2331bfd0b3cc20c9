"""Fills a new sample workspace. `launcher` runs this."""

import django

if __name__ == "__main__":
    django.setup()

    from workbench.sample import history

    history.build()
