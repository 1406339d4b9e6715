"""XQuery rule files for semclf. Saxon is imported only when one is loaded."""

from semclf import hookimpl


@hookimpl
def semclf_rule_engines() -> dict[str, str]:
    return dict.fromkeys(("xq", "xquery"), "semclf_xquery.loading:load")
