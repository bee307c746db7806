"""A button acts once, and only on what the page showed when it was pressed.

Give a button that changes something a key that names its target, and `once(...)` as its callback.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from annotator.model.messages import AnnotatorError, Message

_PROBLEM = "problem of the last click"

# By the second click the page may be drawn anew, with the next row's button under the pointer.
_IGNORE_SECOND_CLICK = """
export default function () {
  const ignore = (event) => {
    if (event.detail > 1 && event.target.closest(".stButton, .stFormSubmitButton")) event.stopPropagation();
  };
  addEventListener("click", ignore, true);
  return () => removeEventListener("click", ignore, true);
}
"""


def once[**P](action: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> Callable[[], None]:
    """A callback that ignores a second press until the page is drawn anew.

    Streamlit runs callbacks before the page, where an error would be a traceback, so it waits for `take_problem`.
    """
    is_pressed = False

    def callback() -> None:
        nonlocal is_pressed
        if is_pressed:
            return
        is_pressed = True
        try:
            action(*args, **kwargs)
        except AnnotatorError as error:
            st.session_state[_PROBLEM] = error.message

    return callback


def take_problem() -> Message | None:
    problem: Message | None = st.session_state.pop(_PROBLEM, None)
    return problem


@cache
def _double_click_guard() -> Any:
    return st.components.v2.component("double_click_guard", js=_IGNORE_SECOND_CLICK)


def ignore_double_clicks() -> None:
    _double_click_guard()(key="double-click-guard")
