"""What a rehearsal shows of a change to a policy."""

import re

from debates.core.policy import files
from debates.gate import policies


def test_only_the_change_is_marked_when_the_form_has_laid_the_policy_out_anew(admin, visitor):
    policies.save_draft("default", files.write(files.default()).replace("- local", "- sandbox"), by=admin)
    preview = visitor().get("/rehearsals/new/preview/", {"document": "policy:default", "last": 200}).text
    assert re.findall(r"<(ins|del)>(.*?)</", preview, re.DOTALL) == [("del", "local"), ("ins", "sandbox")]
