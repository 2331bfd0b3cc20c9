"""The product's settings, on a scratch workspace and with nothing of this machine's."""

import atexit
import gc
import os
import shutil
import tempfile

# As the command does. By default the collector runs after every 700 new objects.
gc.set_threshold(20_000)

for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "OPENAI_", "OLLAMA_", "WORKBENCH_")):
        del os.environ[name]
os.environ["WORKBENCH_HOME"] = tempfile.mkdtemp(prefix="workbench-test-")
atexit.register(shutil.rmtree, os.environ["WORKBENCH_HOME"], ignore_errors=True)
# Playwright keeps an event loop in the main thread, where Django would then refuse to query.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
if postgres := os.environ.get("TEST_POSTGRES_URL"):
    os.environ["WORKBENCH_DATABASE_URL"] = postgres

from workbench.settings import *  # noqa: E402, F403
from workbench.settings import DATABASES  # noqa: E402

os.environ.pop("WORKBENCH_DATABASE_URL", None)
if not postgres:
    # A real file, so that threads meet the same locks as in the product.
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
    # As in a server, a request does not open the file anew.
    DATABASES["default"]["CONN_MAX_AGE"] = None
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
