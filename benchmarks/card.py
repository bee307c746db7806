"""Times the card, import and export beside the peers, on the input that the peers' own scripts generate."""

import json
import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import harness

from annotator.model.runs import review_position

ITEMS_TIMED = 150
HELD_MS = 50
PAUSES = random.Random(0)
# Everything else is fine, and there is one cause.
THE_REST = ["a", "d", "m"]
SAVE_TIMER = """() => {
  const state = document.querySelector('[data-testid="save-state"]');
  window.saves = [];
  let was = "0";
  new MutationObserver(() => {
    if (was !== "0" && state.dataset.pending === "0") saves.push(performance.now() - window.pressedAt);
    was = state.dataset.pending;
  }).observe(state, { attributes: true });
}"""
KEY_CLOCK = 'addEventListener("keydown", (event) => { window.pressedAt = event.timeStamp }, true)'


def time_enter(bench, page, following):
    # Fixed pauses would put every key at the same point of a 17 ms frame. People's keys fall anywhere.
    time.sleep(PAUSES.uniform(0, 0.05))
    # Chromium puts off the timer's last step by a whole frame if the key comes up during the paint. A finger is slower.
    with mock.patch.object(page.keyboard, "press", partial(page.keyboard.press, delay=HELD_MS)):
        return bench.time_submit(page, "Enter", following)


def label_and_move_on(bench, page, following, relevant=(0, 2)):
    page.wait_for_timeout(300)
    for key in [*(str((row + 1) % 10) for row in relevant), *THE_REST]:
        page.keyboard.press(key)
        page.wait_for_timeout(150)
    return time_enter(bench, page, following)


def time_card(bench, run_file, folder):
    items = map(json.loads, run_file.open(encoding="utf-8"))
    questions = [q for _, q in sorted((review_position(item["id"]), item["question"]) for item in items)]
    with bench.browser() as page:
        page.add_init_script(KEY_CLOCK)
        start = time.perf_counter()
        with harness.served(run_file, "--project", folder, "--port", bench.free_port()) as (process, link):
            page.goto(link)
            bench.wait_text(page, questions[0])
            first_item = time.perf_counter() - start
            page.evaluate(SAVE_TIMER)
            painted = [
                label_and_move_on(bench, page, following) for following in questions[1 : ITEMS_TIMED + 1]
            ]
            return {
                "file_to_first_item_s": round(first_item, 2),
                "submit_to_paint_ms": {
                    **bench.summary(painted),
                    "median": round(statistics.median(painted), 1),
                },
                "key_to_saved_ms": bench.summary(page.evaluate("saves")),
                "rss_mb": bench.rss_mb(process),
            }


def beside_peers(options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run_file = folder / "run.jsonl"
        harness.generate(options, run_file)
        ours = time_card(harness.benchlib(options), run_file, folder / "served")
        ours["import_s"] = harness.seconds("import", run_file, "--project", folder / "imported")
        ours["export_all_s"] = harness.seconds(
            "export", "reviews", "-o", folder / "out", "--project", folder / "served"
        )
        return {"annotator": ours, **harness.time_peers(options, run_file)}
