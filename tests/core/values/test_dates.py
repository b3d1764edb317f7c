import random
from datetime import date, timedelta

import pytest
from babel.dates import format_date

from seetell.core.values.dates import parse_time, read_date
from seetell.core.values.words import cldr, languages

FORMS = """19.03.2017|19. 3. 2017|03/19/17|2017-03-19T14:32|20170319|19032017|19Mar17|Mar19'17|SunMar19,2017|19-MAR-2017
19th of March, 2017|March 19th 2017|2017 Mar 19|03/19/201714:32|03/19/1714:32|14:32 19/O3/2017|19 Mrz. 17|2017年3月19日
Sun Mar 19 14:32:05 CET 2017|Le 19 mars 2017|19 de marzo del 2017|2017‐03‐19
平成29年3月19日|H29.3.19|中華民國106年3月19日|106/03/19|19/03/2560|2017년 3월 19일|２０１７年３月１９日|19 III 2017
Ngày 19 tháng 03 năm 2017|«19» марта 2017 г.|2017. márc. 19.|2017 m. kovo 19 d.|19 ΜΑΡΤΙΟΥ 2017|2017-19-03"""


@pytest.mark.parametrize("text", FORMS.replace("\n", "|").split("|"))
def test_a_date_reads_in_any_common_form(text):
    assert read_date(text).certain == date(2017, 3, 19)


@pytest.mark.parametrize("language", languages())
def test_month_names_read_in_every_language(language):
    rng = random.Random(language)
    forms = ["full", "long"] + ["d MMM y", "dd-MMM-yy", "d LLLL y"] * bool(cldr()["months"][language])
    for _ in range(40):
        day = date(2000, 1, 1) + timedelta(rng.randrange(12_000))
        text = format_date(day, rng.choice(forms), locale=language)
        readings = read_date(rng.choice([text, text.upper()])).readings
        assert readings.get(language, readings.get("")) == day, text


def test_an_ambiguous_date_keeps_both_readings():
    printed = read_date("04/05/2024")
    assert printed.certain is None
    assert printed.readings == {"DMY": date(2024, 5, 4), "MDY": date(2024, 4, 5)}


@pytest.mark.parametrize("text", ["", "on receipt", "31/02/2024", "March 2024", "12.50", "14:32:05"])
def test_other_text_is_no_date(text):
    assert read_date(text) is None


def test_times_are_on_the_24_hour_clock():
    texts = "2:32 PM", "12:05am", "14.32 Uhr", "14h32", "9:05:07", "11:03p", "14:32 PM", "3 pm", "25:00"
    assert list(map(parse_time, texts)) == [
        "14:32",
        "00:05",
        "14:32",
        "14:32",
        "09:05:07",
        "23:03",
        "14:32",
        "15:00",
        None,
    ]
