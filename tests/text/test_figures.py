import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.text.figures import unbacked_figures
from annotator.text.numerals import chinese_value

SAME = [
    ["1,000", "1000", "１０００", "a thousand", "one thousand", "一千元", "1k"],
    ["3.50", "3.5", "３．５", "三点五元"],
    ["35", "thirty-five", "Thirty five", "三十五", "35th", "35kg", "USD35"],
    ["1.2万", "12000", "一万二千", "1万2千", "twelve thousand", "一万二"],
    ["2 million", "2,000,000", "200万", "两百万", "two million"],
    ["235", "two hundred and thirty-five", "二百三十五"],
    ["45%", "45 percent", "百分之四十五"],
    [
        "2024-03-01",
        "March 1, 2024",
        "2024年3月1日",
        "1st of Mar. 2024",
        "2024/3/1",
        "03/01/2024",
        "3/1/24",
        "二〇二四年三月一日",
        "2024 年 3 月 1 日",
    ],
    ["E-1042", "e1042", "Ｅ－１０４２"],
    ["v2.3.1", "2.3.1", "V2.3.1"],
    ["14:00", "2 pm", "下午2点"],
]


def underlined(claim, *texts):
    return [claim[start:end] for start, end in unbacked_figures(claim, texts)]


@pytest.mark.parametrize("forms", SAME, ids=lambda forms: forms[0])
def test_every_spelling_backs_every_other(forms):
    assert [(a, b) for a in forms for b in forms if underlined(f"It is {a}.", "", f"记为{b}。")] == []


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        ("35", "350, 135, 3.5, 35.5, 35,000 and 35 million"),
        ("thirty-five", "thirty or five"),
        ("三十五", "三百五十"),
        ("1.2万", "1.2 or 1200"),
        ("2 million", "2 billion"),
        ("2024-03-02", "March 1, 2024, for 2 days"),
        ("March 1, 2024", "2023年3月1日, revised in 2024"),
        ("3月2日", "2024-03-01"),
        ("April 2024", "March 2024"),
        ("E-1042", "E-1043, F-1042 and E-10420"),
        ("v2.3.1", "v2.3.10 and 2.3"),
        ("SKU88", "SKU888"),
        ("9:45", "9:30"),
    ],
)
def test_a_different_figure_is_underlined(figure, text):
    assert underlined(f"𠮷🙂 记为 {figure}。", text) == [figure]


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("In March 2024.", "On 2024-03-01."),
        ("In 2024.", "2024年3月1日"),
        ("On March 3, 2024.", "The 2024 fair ran March 1-3."),
        ("3月5日开始。", "3月5-8日"),
        ("3月5日开始。", "3月5至下周"),
        ("Until 2020.", "The 2019–20 season."),
        ("From 2 million.", "2 to 3 million"),
        ("Order SKU88.", "Order sku 88."),
        ("It weighs 5千克.", "5 kg"),
        ("It costs $1,200.", "It costs 1,200.00."),
    ],
)
def test_a_part_or_a_looser_spelling_is_backed(claim, text):
    assert underlined(claim, text) == []


@pytest.mark.parametrize(
    "claim",
    [
        "Pumps leak [12][3, 4]【7】[guide.pdf#page=44] (Source 2).",
        "See [the guide](https://example.com/v2/44) or https://example.com/55.",
        "12. Close the valve.",
        "（3）关闭阀门：1、停泵；2、放水。",
        "One of the two reasons is that hundreds may come first.",
        "一些人一般十分小心，千万不要大意，万一出错，四周几十个人都会一起知道。",
    ],
)
def test_citations_markers_and_idioms_are_not_figures(claim):
    assert underlined(claim, "") == []


def test_a_small_number_in_words_counts_where_it_measures():
    assert underlined("Three steps take five days, 两个步骤需要十分钟。", "") == ["five", "十"]
    assert underlined("42.", "") == ["42"]


@pytest.mark.parametrize(
    ("numeral", "value"),
    [
        ("十", 10),
        ("一万零五", 10_005),
        ("三千五百万", 35_000_000),
        ("3亿5000万", 350_000_000),
        ("十点五万", 105_000),
    ],
)
def test_chinese_numerals(numeral, value):
    assert chinese_value(numeral) == value


@given(st.integers(0, 10**15), st.integers(0, 10**15))
def test_a_number_is_backed_only_by_its_own_value(stated, held):
    assert bool(underlined(f"We count {stated:,} pumps", f"共{held}台")) == (stated != held)


@given(
    st.lists(st.sampled_from([*"0139.,-/: 年月日点十万一零v🙂ſK٣", "2024", "May ", "one ", "million"])).map(
        "".join
    )
)
def test_any_claim_backs_itself(claim):
    assert underlined(claim, claim) == []
    assert all(figure and figure == figure.strip() for figure in underlined(claim))
