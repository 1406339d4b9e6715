"""Saxon as a second opinion on the XPath of YAML rule files."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from semclf_xquery.saxon import _saxon

import semclf
from semclf import markup
from semclf.query.xpath.functions import RuleContext
from semclf.query.xpath.language import compiled

NOTE = semclf.extract(
    "PMH: Asthma. Old MI.\nSOCIAL HISTORY: Quit smoking 3 months ago. Mother has gout.\n"
    "IMPRESSION: Right upper lobe pneumonia with cough. No fever or chills. Severe knee pain."
)
ROOT = markup.to_element(NOTE)
# Each of these is read with a problem as its context.
PROBLEMS = [".", "../problem", "//problem", "ancestor::section//problem", "preceding::problem", "cue/.."]
PROBLEMS += ["following-sibling::problem", "preceding-sibling::problem[1]", "following::problem[1]"]
TESTS = ["cue", "ago < 1", "@certainty = 'no'", "kind-of = 'infection'", "@start > 80", "//ago", "bodyloc"]
PROBLEM_FORMS = [
    *("({p})[{t}]", "({p})[1]", "({p})[last()]", "({p} | {q})", "({p} except {q})", "({p} intersect {q})"),
    *("({p})/({q})", "({p}) ! ({q})", "({p}, {q})", "head({p})", "reverse({p})", "subsequence({p}, 2, 1)"),
    *("(if ({t}) then {p} else {q})", "(let $x := {p} return ({q}, $x))", "(for $x in {p} return {q})"),
]
TEST_FORMS = [
    *("not({t})", "({t} and {u})", "({t} or {u})", "exists({p})", "empty({p})", "count({p}) > count({q})"),
    *("({p})/@name = @name", "(boolean({t}), boolean({u}))[2]", "(some $x in {p} satisfies {t})"),
    *("(every $x in {p} satisfies $x/@status = @status)", "contains(concat(head({p})/@name, @name), 'rf')"),
]


@st.composite
def expressions(draw, test, depth):
    form = draw(
        st.sampled_from((TESTS if test else PROBLEMS) if not depth else TEST_FORMS if test else PROBLEM_FORMS)
    )
    parts = [name for name in "pqtu" if f"{{{name}}}" in form]
    return form.replace("$x", f"$x{depth}").format(
        **{n: draw(expressions(n in "tu", draw(st.integers(0, depth - 1)))) for n in parts}
    )


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(expressions(False, 3))
def test_both_engines_select_the_same_problems(expression):
    expression = f"(//problem[@name = ('smoking', 'fever', 'pneumonia')] ! ({expression})) ! string(@n)"
    saxon = _saxon().new_xpath_processor()
    saxon.set_context(xdm_item=_saxon().parse_xml(xml_text=etree.tostring(ROOT, encoding="unicode")))
    expected = [item.string_value for item in saxon.evaluate(expression) or ()]
    assert list(compiled(expression).select(RuleContext(ROOT.getroottree()))) == expected


SMALL = (
    '<note date="2024-01-31" time="08:30:00"><p n="10" v="2.5" name="knee pain"><k>7</k></p>'
    '<p n="9" v="-3" name="Fever"><k>12</k></p></note>'
)


@pytest.mark.parametrize("expression", Path(__file__).with_name("expressions.txt").read_text().splitlines())
def test_both_engines_give_the_same_values(expression):
    expression = f"({expression}) ! string(.)"
    saxon = _saxon().new_xpath_processor()
    for prefix in "array", "map":
        saxon.declare_namespace(prefix, f"http://www.w3.org/2005/xpath-functions/{prefix}")
    saxon.set_context(xdm_item=_saxon().parse_xml(xml_text=SMALL))
    expected = [item.string_value for item in saxon.evaluate(expression) or ()]
    found = compiled(expression).select(RuleContext(etree.fromstring(SMALL).getroottree()))
    assert list(map(plain, found)) == list(map(plain, expected))


def plain(text):
    """A decimal that never ends is cut where each engine likes."""
    return text[:12]
