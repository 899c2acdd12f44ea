"""What each widget costs to show: processor time, bytes, and the first paint where Chromium is installed."""

from __future__ import annotations

import json
import shutil
import tempfile
import time
import timeit
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from report import duration, table

import minitorch as torch
import minitorch.nn.functional as F
import minitorch_widgets as mw
from minitorch import nn

# Notes the time of the frame after an element reaches the page.
WATCH_FOR_PAINT = """
window.painted = new Promise((done) => {
  const look = () => requestAnimationFrame(() =>
    document.querySelector("SELECTOR") ? setTimeout(() => done(performance.now())) : look());
  look();
});
"""


def rnn(steps: int, batch: int = 16, width: int = 64) -> dict[str, Any]:
    Wx, Wh = (torch.randn(n, width).mul(n**-0.5).requires_grad_() for n in (16, width))
    b, h = torch.zeros(width, requires_grad=True), torch.zeros(batch, width)
    for x in torch.randn(steps, batch, 16):
        h = torch.tanh(x @ Wx + h @ Wh + b)
    loss = (h**2).mean()
    return locals()


def transformer(recorded: bool, layers: int = 6, width: int = 64, vocabulary: int = 65) -> dict[str, Any]:
    blocks = [nn.TransformerEncoderLayer(width, 4, 4 * width, batch_first=True) for _ in range(layers)]
    model = nn.Sequential(nn.Embedding(vocabulary, width), *blocks, nn.Linear(width, vocabulary))
    tokens, targets = torch.randint(vocabulary, (2, 8, 32))
    with mw.recording() if recorded else nullcontext():
        loss = F.cross_entropy(model(tokens).flatten(0, 1), targets.flatten())
    return locals()


def chain(ops: int, backward: bool = False) -> dict[str, Any]:
    loss = x = torch.tensor(1.0, requires_grad=True)
    for _ in range(ops // 2):
        loss = loss * 0.9999 + 0.001
    if backward:
        loss.backward()
    return locals()


# For each: the budget in seconds, the widget, and a program that gives its variables.
GRAPHS = {
    "`animate_backward`, 70-step RNN": (1, mw.animate_backward, lambda: rnn(70)),
    "`animate_backward`, 6-layer transformer": (1, mw.animate_backward, lambda: transformer(recorded=False)),
    "The same, recorded": (1, mw.animate_backward, lambda: transformer(recorded=True)),
    "`animate_backward`, 600-step RNN": (3, mw.animate_backward, lambda: rnn(600)),
    "`show_graph`, 100,000 ops": (6, mw.show_graph, lambda: chain(100_000)),
    "The same, after `backward()`": (6, mw.show_graph, lambda: chain(100_000, backward=True)),
}


def tensor_widgets() -> dict[str, Callable[[], Any]]:
    million, image = torch.randn(1000, 1000), torch.randn(1, 1, 28, 28)
    million[123, 456] = torch.nan
    network = nn.Sequential(nn.Conv2d(1, 8, 3), nn.ReLU(), nn.MaxPool2d(2))
    return {
        "`show_tensor`, 1000×1000 with one NaN": lambda: mw.show_tensor(million),
        "`show_tensor`, 100×100×100 with one NaN": lambda: mw.show_tensor(million.view(100, 100, 100)),
        "`show_storage`, two views of a million elements": lambda: mw.show_storage(million, million.T),
        "`trace_element`, convolution and pooling of 28×28": lambda: mw.trace_element(network, image),
        "`playground`": mw.playground,
    }


def best_time(work: Callable[[], Any], repeats: int = 3) -> float:
    return min(timeit.repeat(work, "import gc; gc.enable()", time.process_time, repeats, number=1))


def first_paint(page_file: Path, selector: str) -> str:
    if not (chromium := shutil.which("chromium")):
        return "needs Chromium"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page, times = browser.new_page(), []
        page.add_init_script(WATCH_FOR_PAINT.replace("SELECTOR", selector))
        for _ in range(3):
            page.goto(page_file.as_uri())
            page.wait_for_selector(selector, state="attached")
            times.append(page.evaluate("painted") / 1000)
        return duration(min(times))


def costs(show: Callable[[], Any], selector: str) -> list[str]:
    seconds, widget = best_time(lambda: show()._repr_mimebundle_()), show()
    with tempfile.TemporaryDirectory() as folder:
        widget.save(page := Path(folder, "page.html"))
        output, sent = json.dumps(widget._repr_mimebundle_()), json.dumps(widget.get_state())
        sizes = [f"{size / 1000:,.0f} KB" for size in (len(output), len(sent), page.stat().st_size)]
        return [duration(seconds), *sizes, first_paint(page, selector)]


def graph_row(name: str) -> list[str]:
    budget, widget, program = GRAPHS[name]
    names = program()
    return [name, f"{budget} s", *costs(partial(widget, names["loss"], names=names), ".mwg-card")]


def report() -> None:
    torch.manual_seed(0)
    columns = ["Time", "Saved output", "Sent to the browser", "`.html`", "First paint"]
    rows = ([name, *costs(show, ".mw svg")] for name, show in tensor_widgets().items())
    table("Tensor widgets", ["Call", *columns], rows)
    table("Graph widgets", ["Call", "Budget", *columns], map(graph_row, GRAPHS))
