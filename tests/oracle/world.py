"""A simulated knowledge base whose truth is known: documents, answers, chunkings and rankings."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

QUESTIONS, ROWS, SENTENCES = 24, 6, 14
# Sentences in a chunk, and sentences from the start of one chunk to the start of the next.
CHUNKINGS = {"small": (2, 2), "small-overlap": (4, 3), "large": (5, 5), "large-overlap": (6, 4)}
# The chance that a run retrieves an answer. An `equal` run repeats the ranking of the first run.
# A `drifted` run repeats its documents, but takes other parts of them.
HIT_RATES = {"first": 0.6, "better": 1.0, "worse": 0.1}
QUALITIES = ("equal", "better", "worse", "drifted")

_ENGLISH = """account backup billing cable carrier charge client contract courier credit deadline deposit device
    engine export filter invoice journal laptop ledger licence manager meter network office order parcel payment
    permit printer quota receipt refund region report router salary sensor server ticket vendor voucher"""
_CHINESE = """账户 备份 账单 电缆 承运 费用 客户 合同 快递 信用 期限 押金 设备 引擎 导出 滤网 发票 日志 电脑 台账
    许可 经理 仪表 网络 办公 订单 包裹 付款 证件 打印 配额 收据 退款 区域 报告 路由 工资 传感 服务 工单 供应 凭证"""
_FOOTERS = {
    "en": "For further help, write to the service desk on any working day.",
    "zh": "如需更多帮助，请在工作日联系公司服务台的值班人员。",
}


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    language: str
    sentences: tuple[str, ...]

    def whole(self):
        return Passage(self, 0, len(self.sentences))

    @cached_property
    def chunks(self):
        """By chunking."""
        return {name: self._cut(size, step) for name, (size, step) in CHUNKINGS.items()}

    def _cut(self, size, step):
        count = len(self.sentences)
        starts = range(0, max(1, count - (size - step)), step)
        return [Passage(self, start, min(count, start + size)) for start in starts]


@dataclass(frozen=True)
class Passage:
    """The sentences of a document from `start` up to `end`. An answer is a passage of one sentence."""

    document: Document
    start: int
    end: int

    @cached_property
    def sentences(self):
        return self.document.sentences[self.start : self.end]

    @cached_property
    def text(self):
        return (" " if self.document.language == "en" else "").join(self.sentences)

    @property
    def has_footer(self):
        return self.sentences[-1] in _FOOTERS.values()

    @property
    def is_footer(self):
        return self.text in _FOOTERS.values()

    def holds(self, other):
        return self.document is other.document and self.start <= other.start and other.end <= self.end

    def overlaps(self, other):
        return self.document is other.document and self.start < other.end and other.start < self.end

    def numbers(self, chunking):
        """Which chunks of its document hold it."""
        return [n for n, chunk in enumerate(self.document.chunks[chunking]) if chunk.holds(self)]

    def chunk(self, chunking):
        return self.document.chunks[chunking][self.numbers(chunking)[0]]

    def __repr__(self):
        return f"{self.document.name}[{self.start}:{self.end}]"


@dataclass
class World:
    documents: list[Document]
    # By question id.
    answers: dict[str, list[Passage]]
    # By run name, then question id.
    rankings: dict[str, dict[str, list[Passage]]]


def simulate(random, mix):
    documents = _documents(random, mix.languages, mix.numbered_documents)
    answers = {f"q{n}": _answers(random, documents, mix.answers_in_overlaps) for n in range(QUESTIONS)}
    first = {id_: _aims(random, documents, own, HIT_RATES["first"]) for id_, own in answers.items()}
    rankings = {}
    for run in mix.runs:
        rankings[run.name] = {}
        for id_, own in answers.items():
            if run.quality in ("first", "equal"):
                aims = first[id_]
            elif run.quality == "drifted":
                aims = [_sentence(random, aim.document) for aim in first[id_]]
            else:
                aims = _aims(random, documents, own, HIT_RATES[run.quality])
            chunks = (_chunk_at(aim, run.chunking, rank) for rank, aim in enumerate(aims))
            rankings[run.name][id_] = list(dict.fromkeys(chunks))[:ROWS]
    return World(documents, answers, rankings)


def _documents(random, languages, is_numbered):
    """Of every five, one is a single chunk in all chunkings, two follow a template, and three have a footer."""
    templates = {language: [_wording(random, language) for _ in range(SENTENCES)] for language in languages}
    documents = []
    for n in range(20):
        language = random.choice(languages)
        if n % 5 == 0:
            wordings = [_wording(random, language) for _ in range(random.randint(1, 2))]
        elif n % 5 in (1, 2):
            wordings = templates[language]
        else:
            wordings = [_wording(random, language) for _ in range(SENTENCES)]
        sentences = [wording.format(100 + n) for wording in wordings]
        if n % 5 in (2, 3, 4):
            sentences.append(_FOOTERS[language])
        stem = "guide" if language == "en" else "手册"
        name = str(n) if is_numbered else f"{stem}-{n:02}.md"
        documents.append(Document(name, language, tuple(sentences)))
    return documents


def _wording(random, language):
    """A sentence with a slot for the number of a product."""
    if language == "en":
        return "Model {} " + " ".join(random.sample(_ENGLISH.split(), 8)) + "."
    return "型号{}的" + "".join(random.sample(_CHINESE.split(), 8)) + "。"


def _sentence(random, document):
    start = random.randrange(len(document.sentences))
    return Passage(document, start, start + 1)


def _answers(random, documents, in_overlaps):
    count, shares_document = random.choice((1, 1, 1, 2, 2, 3)), random.random() < 0.4
    while True:
        homes = random.sample(documents, count)
        if shares_document:
            homes[-1] = homes[0]
        answers = [_sentence(random, home) for home in homes]
        if any(answer.is_footer for answer in answers):
            continue
        if not in_overlaps and any(len(a.numbers(chunking)) > 1 for a in answers for chunking in CHUNKINGS):
            continue
        if all(_are_apart(*pair) for pair in combinations(answers, 2)):
            return answers


def _are_apart(one, other):
    """Not neighbours in a document, nor under one chunk number, which a list of gold ids could not repeat."""
    least = 2 if one.document is other.document else 1
    return all(
        abs(a - b) >= least
        for chunking in CHUNKINGS
        for a in one.numbers(chunking)
        for b in other.numbers(chunking)
    )


def _aims(random, documents, answers, hit_rate):
    """The sentences that a retriever goes for, best first: answers among near misses and noise."""
    aims = []
    for _ in range(3 * ROWS):
        kind, document, answer = random.random(), random.choice(documents), random.choice(answers)
        count = len(document.sentences)
        if kind < 0.25 * hit_rate:
            aims.append(_sentence(random, answer.document))
        elif kind < 0.4 and answer.end <= count:
            aims.append(Passage(document, answer.start, answer.end))  # In a template, a near twin.
        elif kind < 0.5:
            aims.append(Passage(document, count - 1, count))
        else:
            aims.append(_sentence(random, document))
    for answer in answers:
        if random.random() < hit_rate:
            aims.insert(random.randrange(2 if hit_rate == 1 else ROWS), answer)
    return aims


def _chunk_at(sentence, chunking, rank):
    """Of two chunks that overlap on the sentence, either may be retrieved."""
    numbers = sentence.numbers(chunking)
    return sentence.document.chunks[chunking][numbers[rank % len(numbers)]]
