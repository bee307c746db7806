import re

from annotator.metrics.registry import all_metrics
from annotator.model.labels import VALUES
from annotator.model.messages import AnnotatorError
from annotator.ui.language import translate, translations
from annotator.ui.titles import metric_title
from annotator.ui.vocabulary import KINDS
from tests.ui.sentences import sentences


def test_chinese_has_every_sentence_and_no_other():
    assert translations("zh").keys() == sentences()


def test_translations_keep_their_placeholders():
    for english, chinese in translations("zh").items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", chinese)), english


def test_nested_messages_are_translated_but_users_text_is_not():
    error = AnnotatorError("field {field}: it is missing or empty.", field="{Run}").at("Run")
    assert translate(error.message, "zh") == "Run：字段 {Run}：缺失或为空。"


def test_every_value_has_a_guideline():
    for kind in VALUES.keys() - {"cause", "note", "preference"}:
        assert tuple(value.id for value in KINDS[kind].values) == VALUES[kind]


def test_every_metric_has_a_title_of_its_own():
    names = all_metrics([5]).keys()
    assert len({metric_title(name) for name in names} - names) == len(names)
