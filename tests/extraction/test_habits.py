import pytest

import semclf


def only(text, date=None):
    (finding,) = semclf.extract(text, date=date).findings
    return finding


def numbers(finding):
    return {m.name: (pytest.approx(m.number, abs=0.01), m.unit) for m in finding.modifiers if m.unit}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5 ppd x 20 yrs", {"amount": (1.5, "packs/day"), "duration": (20, "years")}),
        ("Smokes 1ppd", {"amount": (1, "packs/day")}),
        ("Smokes 1-1/2 packs of cigarettes per day", {"amount": (1.5, "packs/day")}),
        ("Smokes half a pack a day", {"amount": (0.5, "packs/day")}),
        ("Smokes ten cigarettes daily", {"amount": (0.5, "packs/day")}),
        ("twenty-five pack-years", {"amount": (25, "pack-years")}),
        ("Drinks 2 to 4 beers a day", {"amount": (21, "drinks/week")}),
        ("Quit smoking 3 months ago", {"ago": (0.25, "years")}),
        ("Has not smoked in eight years", {"ago": (8, "years")}),
        ("Quit smoking at age 40", {"age": (40, "years")}),
    ],
)
def test_quantities(text, expected):
    assert numbers(only(text)) == expected


def test_a_year_is_measured_against_the_notes_date_alone():
    assert "ago" not in numbers(only("Quit smoking in 1985."))
    assert numbers(only("Quit smoking in 1985.", "1995-07-01")) == {"ago": (10, "years")}
    assert [m.value for m in only("Tobacco: quit '92").modifiers if m.name == "date"] == ["1992"]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Not ready to quit smoking.", "CURRENT SMOKER"),
        ("Smokes daily and has never quit.", "CURRENT SMOKER"),
        ("She gave up smoking in 2001 but started again.", "CURRENT SMOKER"),
        ("Her last cigarette was this morning.", "CURRENT SMOKER"),
        ("PMH: gout\nTobacco: 1 ppd", "CURRENT SMOKER"),
        ("Smokes 1 ppd from age 18.", "CURRENT SMOKER"),
        ("Smoked from age 18 to 40.", "PAST SMOKER"),
        ("Has smoked at least a pack a day for 20 years.", "CURRENT SMOKER"),
        ("Has smoked at least 100 cigarettes.", "SMOKER"),
        ("PLAN: Quit smoking.", "CURRENT SMOKER"),
        ("Tobacco: [ ] Never [ ] Former [x] Current", "CURRENT SMOKER"),
        ("History of smoking for the past 12 years.", "CURRENT SMOKER"),
        ("His partner smokes, and so does he.", "CURRENT SMOKER"),
        ("Her son does not smoke, but she does.", "CURRENT SMOKER"),
        ("A former smoker who is smoking again.", "CURRENT SMOKER"),
        ("Stopped smoking after a stroke 3 months ago.", "CURRENT SMOKER"),
        ("Gave up smoking almost a year ago.", "CURRENT SMOKER"),
        ("She just stopped smoking.", "CURRENT SMOKER"),
        ("Smoked until yesterday.", "CURRENT SMOKER"),
        ("Attempted to stop smoking in 2011.", "CURRENT SMOKER"),
        ("Has no thought of stopping smoking.", "CURRENT SMOKER"),
        ("Began smoking as a teenager.", "CURRENT SMOKER"),
        ("Does not smoke more than ten cigarettes a day.", "CURRENT SMOKER"),
        ("Doesn't smoke every day.", "CURRENT SMOKER"),
        ("Restarted smoking in 2016.", "CURRENT SMOKER"),
        ("Smoked a cigar yesterday.", "CURRENT SMOKER"),
        ("Education on smoking cessation was given.", "CURRENT SMOKER"),
        ("Smoking status updated.", "UNKNOWN"),
        ("Smoked from 1971 to 1999.", "PAST SMOKER"),
        ("Smoked from 20 to 35.", "PAST SMOKER"),
        ("He gave up the pipe when he married.", "PAST SMOKER"),
        ("Doesn't smoke, though he used to.", "PAST SMOKER"),
        ("Does he use tobacco? Not anymore.", "PAST SMOKER"),
        ("Hx of smoking, stopped.", "PAST SMOKER"),
        ("He has now quit smoking.", "PAST SMOKER"),
        ("Denies tobacco (quit 1979).", "PAST SMOKER"),
        ("Has not used tobacco for nine years.", "PAST SMOKER"),
        ("Six years since her last cigarette.", "PAST SMOKER"),
        ("Quit in 1994 after smoking for a decade.", "PAST SMOKER"),
        ("Her sister smokes but she doesn't.", "NON-SMOKER"),
        ("Neither he nor his wife smokes.", "NON-SMOKER"),
        ("Her father is 70. He smokes cigars.", "UNKNOWN"),
        ("Nobody at home smokes.", "UNKNOWN"),
        ("Cannabis: smokes most days.", "UNKNOWN"),
        ("He had a recent PPD.", "UNKNOWN"),
        ("Smoked 2 ppd, quit 9 years ago.", "PAST SMOKER"),
        ("Quit smoking 2 years ago and has not relapsed.", "PAST SMOKER"),
        ("A nonsmoker for 12 years.", "PAST SMOKER"),
        ("He no longer smokes.", "PAST SMOKER"),
        ("Nonsmoker (quit 1988).", "PAST SMOKER"),
        ("She and her husband stopped smoking in 1999.", "PAST SMOKER"),
        ("Smoked for 30 years. He quit his job in May.", "SMOKER"),
        ("Denies current or former tobacco use.", "NON-SMOKER"),
        ("Current smoker: no\nFormer smoker: no", "NON-SMOKER"),
        ("Never smoked; 0 pack-years.", "NON-SMOKER"),
        ("She never smoked regularly.", "NON-SMOKER"),
        ("Neither drinks nor smokes.", "NON-SMOKER"),
        ("Smokes only cannabis.", "UNKNOWN"),
        ("Former marijuana smoker.", "UNKNOWN"),
        ("Exposed to second-hand smoke.", "UNKNOWN"),
        ("A PPD was placed.", "UNKNOWN"),
        ("If you smoke, stop.", "UNKNOWN"),
        ("Tobacco use:\nOccupation: baker", "UNKNOWN"),
    ],
)
def test_smoking(text, label, smoking):
    assert smoking.classify(text).label == label


@pytest.fixture(scope="module")
def smoking():
    return semclf.load_rules("smoking")


def test_quit_takes_the_habit_named_last():
    findings = semclf.extract("Smokes a pipe. Drank heavily. Quit in 1990.").findings
    assert [(f.problem, f.status) for f in findings][-1] == ("alcohol use", "previous")


def test_a_drink_of_water_is_no_habit():
    assert semclf.extract("SOCIAL HISTORY: Drinks four cups of coffee.").findings == ()


def test_stopping_something_else_is_no_habit():
    assert semclf.extract("The machine stops at night.").findings == ()
