"""Registers the stage. It is named by a string, so that other commands do not pay for its imports."""

from semclf import hookimpl


@hookimpl
def semclf_stages() -> dict[str, str]:
    return {"careful": "semclf_careful.stage:Careful"}
