import pytest

from annotator.text.keywords import are_present


@pytest.mark.parametrize(
    ("keyword", "holds_it", "does_not"),
    [
        ("backup", "Two backups", "No nobackup flag"),
        ("35", "For 35 days", "For 350 days"),
        ("五天", "年假为五天", "年假为十五天"),
        ("三十", "满三十天", "满三十五天"),
        ("统一", "统一一下格式", "统计"),
        ("18°C", "From 10-18°C", "Store at -18°C"),
        ("18天", "5天-18天", "118天"),
        ("9001", "ISO-9001", "19001"),
    ],
)
def test_a_keyword_starts_a_word_and_a_number_is_whole(keyword, holds_it, does_not):
    assert are_present([keyword], holds_it) + are_present([keyword], does_not) == [True, False]
