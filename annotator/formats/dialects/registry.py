"""Every dialect. The first that matches a table reads it."""

from annotator.formats.dialects import (
    beir,
    deepeval,
    inspectorraget,
    llamaindex,
    openinference,
    ragas,
    ragchecker,
    reviews,
    trec,
    trec_rag,
)
from annotator.formats.dialects.dialect import Flat

SHAPED = (
    reviews.REVIEWS,
    trec.RUN,
    trec.QRELS,
    trec_rag.ANSWERS,
    trec_rag.NUGGETS,
    trec_rag.CANDIDATES,
    inspectorraget.INSPECTORRAGET,
    openinference.OPENINFERENCE,
    llamaindex.RETRIEVAL,
    llamaindex.PREDICTIONS,
    beir.QUERIES,
    beir.QRELS,
    beir.RESULTS,
)
PLAIN = Flat("", lambda _: True)
FLAT = (ragchecker.RAGCHECKER, deepeval.DEEPEVAL, ragas.RAGAS, llamaindex.LLAMAINDEX, PLAIN)
