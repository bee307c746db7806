import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from annotator.assist import nli
from annotator.assist.nli import Entailment
from annotator.model.messages import AnnotatorError
from annotator.model.suggestions import Case, Subject

SMALL = "cross-encoder/nli-deberta-v3-small"
CLAIM = Subject("support")
SHIPPING = "Parcels leave the warehouse on Monday. Delivery is free for members."
REFUNDS = "Our shop opened in Leeds. Customers can return shoes within 30 days. Gift cards never expire."
RETURNS = "Customers can return shoes within 30 days."


@pytest.fixture(scope="module")
def transformers():
    pytest.importorskip("torch")
    return pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def model(transformers):
    return Entailment(SMALL)


@pytest.fixture
def pairs(model, monkeypatch):
    """Each premise and statement that the model reads."""
    seen, read = [], model._reader.read
    monkeypatch.setattr(model._reader, "read", lambda *pair: seen.append(pair) or read(*pair))
    return seen


@pytest.fixture
def save(transformers, tmp_path):
    """A folder with a tiny model that gives these logits, whatever it reads."""
    import torch

    def save(head="BertForSequenceClassification", **logits):
        folder = tmp_path / "tiny"
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghij"]
        transformers.BertTokenizer(vocab={word: i for i, word in enumerate(words)}).save_pretrained(folder)
        config = transformers.BertConfig(
            vocab_size=len(words),
            hidden_size=4,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=4,
            id2label=dict(enumerate(logits)),
        )
        network = getattr(transformers, head)(config).requires_grad_(False)
        if hasattr(network, "classifier"):
            network.classifier.weight.zero_()
            network.classifier.bias.copy_(torch.tensor(list(logits.values())))
        network.save_pretrained(folder)
        return folder

    return save


def support(model, claim, chunks=(SHIPPING, REFUNDS)):
    return model.guesses(Case("What are the rules?", claim, [claim], list(chunks)), [CLAIM])[CLAIM]


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AnnotatorError, match=r"In a clone, run: pip install '\.\[nli\]'"):
        Entailment()


@pytest.mark.parametrize(
    ("statement", "clauses"),
    [
        ("Red, green and blue shoes are sold.", []),
        (
            "The Leeds shop sells shoes, and members get free delivery.",
            ["The Leeds shop sells shoes", "and members get free delivery."],
        ),
        ("顾客可以退换鞋子，会员享受免费配送。", ["顾客可以退换鞋子，", "会员享受免费配送。"]),
    ],
)
def test_clauses_are_long_enough_to_judge(statement, clauses):
    assert nli._clauses(statement) == clauses


def test_a_supported_claim_points_to_its_sentence(model):
    guess = support(model, "Shoes can be returned within 30 days.")
    row, start, end = guess.evidence[0]
    assert (guess.value, row, REFUNDS[start:end]) == ("supported", 1, RETURNS)
    assert guess.score > 0.8


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("Customers cannot return shoes.", "contradicted"),
        ("Delivery is expensive for members.", "contradicted"),
        ("Penguins huddle through the Antarctic winter.", "unsupported"),
        ("Customers can return shoes within 30 days, and the founder speaks fluent Portuguese.", "partial"),
    ],
)
def test_claims_that_fail(model, claim, value):
    guess = support(model, claim)
    assert guess.value == value
    assert guess.score < 0.5


def test_a_paraphrase_needs_no_shared_word(model):
    guess = support(model, "An animal is asleep.", [SHIPPING, "The dog naps on the sofa."])
    assert (guess.value, guess.evidence[0].row) == ("supported", 1)


def test_points_are_read_against_the_answer_and_other_kinds_are_left_out(model):
    points = ["Shoes can be returned.", "Gift cards expire.", "Penguins huddle in winter."]
    wanted = [Subject("coverage", place) for place in range(3)]
    guesses = model.guesses(
        Case("Rules?", REFUNDS, chunks=points, points=points),
        [*wanted, Subject("refusal"), Subject("evidence")],
    )
    assert list(guesses) == wanted
    assert [guess.value for guess in guesses.values()] == ["covered", "contradicted", "missing"]
    assert not any(guess.evidence for guess in guesses.values())


def test_citations_and_the_order_of_chunks_change_nothing(model, pairs):
    plain = support(model, RETURNS)
    cited = support(model, f"{RETURNS[:-1]} [2][rules.pdf#page=4]【1】.", [REFUNDS, SHIPPING, REFUNDS])
    assert pairs[:2] == pairs[2:]
    assert (cited.score, cited.evidence[0]) == (plain.score, plain.evidence[0]._replace(row=0))


def test_nothing_to_read_costs_no_call(model, pairs):
    assert support(model, RETURNS, []).value == support(model, RETURNS, [" "]).value == "unsupported"
    assert support(model, "I hope this helps!").value == support(model, "[1]").value == "no_claim"
    assert not pairs


def test_long_texts_cost_a_bounded_number_of_calls(model, pairs):
    filler = "The warehouse stands by the river. " * 3000
    assert support(model, RETURNS, [f"{filler}{RETURNS} {filler}"]).value == "supported"
    assert len(pairs) == 2
    support(model, "Penguins huddle.", [filler])
    assert len(pairs) == 2 + nli.MOST_WINDOWS
    pairs.clear()
    support(model, "The warehouse stands by the wide \ud83d river, " * 80, [filler])
    assert len(pairs) <= 2 + nli.MOST_CLAUSES


def test_the_best_sentence_survives_a_premise_that_is_too_long(model, pairs):
    support(model, RETURNS, [f"Shoes {'x7q ' * 100}end.\n" * 5 + RETURNS])
    assert pairs[1][0].startswith("Shoes")
    assert pairs[1][0].endswith(RETURNS)
    assert model._reader.fits(*pairs[1])


@pytest.mark.parametrize(
    ("logits", "value"),
    [
        ({"ENTAILMENT": 9, "NEUTRAL": 0, "CONTRADICTION": 0}, "supported"),
        ({"contradiction": 9, "neutral": 0, "entailment": 0}, "contradicted"),
        ({"not_entailment": 0, "entailment": 9}, "supported"),
        ({"entailment": 0, "not_entailment": 9}, "unsupported"),
    ],
)
def test_labels_are_read_from_the_config(save, logits, value):
    assert support(Entailment(str(save(**logits))), RETURNS).value == value


def test_the_version_follows_the_model(model, save):
    first = Entailment(str(save(entailment=1, neutral=0))).version
    assert model.version.startswith(f"{SMALL}:")
    assert first.startswith("tiny@")
    assert first != Entailment(str(save(entailment=2, neutral=0))).version


def test_a_model_that_is_not_for_inference_is_refused(save):
    with pytest.raises(AnnotatorError, match='not an NLI model: its labels are "negative, positive"'):
        Entailment(str(save(negative=0, positive=0)))
    with pytest.raises(AnnotatorError, match="lacks some of its weights"):
        Entailment(str(save("BertModel", entailment=0, neutral=0)))


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("is_missing", [True, False])
def test_a_damaged_folder_is_named(save, name, is_missing):
    folder = save(entailment=0, neutral=0)
    if is_missing:
        (folder / name).unlink()
    else:
        (folder / name).write_text("{}")
    with pytest.raises(AnnotatorError, match="tiny"):
        Entailment(str(folder))


def test_a_missing_folder_is_not_looked_up_as_a_name(transformers, tmp_path):
    with pytest.raises(AnnotatorError, match="is not a folder with a config"):
        Entailment(str(tmp_path / "absent"))


def test_code_that_comes_with_a_model_is_not_run(save):
    folder = save(entailment=0, neutral=0)
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    (folder / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}})
    )
    with pytest.raises(AnnotatorError, match="no code of its own"):
        Entailment(str(folder))
    assert not (folder / "ran").exists()


class EmptyHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(404)
        self.send_header("X-Error-Code", "RepoNotFound")
        self.end_headers()

    do_GET = do_HEAD


@pytest.mark.parametrize(("offline", "message"), [("0", "has no model"), ("1", "could not be reached")])
def test_a_download_that_fails_says_why(transformers, tmp_path, offline, message):
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_OFFLINE": offline,
            "no_proxy": "127.0.0.1",
        }
        # These are read on import, hence a process of its own.
        code = "from annotator.assist.nli import Entailment; Entailment('nobody/nothing')"
        run = subprocess.run(
            [sys.executable, "-c", code], env=os.environ | settings, capture_output=True, text=True
        )
        hub.shutdown()
    assert f"AnnotatorError: Hugging Face {message}" in run.stderr
