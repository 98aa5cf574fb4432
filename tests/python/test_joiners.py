"""A model reads zero-width joiners as it did when it was trained."""

from data_files import scores
from support import GOLDEN

JOINED = "--input=coun\N{ZERO WIDTH NON-JOINER}cil bud\N{ZERO WIDTH JOINER}get"
WHOLE = "--input=council budget"
BROKEN = "--input=coun cil bud get"


def test_a_new_model_skips_joiners(model):
    path = model("tfidf-pa")
    assert scores(path, JOINED) == scores(path, WHOLE) != scores(path, BROKEN)


def test_a_model_of_the_first_format_still_ends_a_word_at_a_joiner():
    path = GOLDEN / "format_1_tfidf.safetensors"
    assert scores(path, JOINED) == scores(path, BROKEN) != scores(path, WHOLE)
