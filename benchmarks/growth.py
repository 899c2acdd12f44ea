"""Programs at a usual size and at ten times it. Linear work then takes 10 times as long, and quadratic 100."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import Any

from report import cell, duration, table
from workers import workers

Work = Callable[[], Any]


def chain(torch: Any, n: int) -> Work:
    def work() -> Any:
        y = torch.tensor(1.0, requires_grad=True)
        for _ in range(n // 2):
            y = y * 0.9999 + 0.001
        y.backward()
        return y

    return work


def slices(torch: Any, n: int) -> Work:
    x = torch.randn(16, n, 32, requires_grad=True)
    return lambda: sum(x[:, t] for t in range(n)).sum().backward()


def rows(torch: Any, n: int) -> Work:
    x = torch.randn(n, 512, requires_grad=True)
    return lambda: sum(row for row in x).sum().backward()


def writes(torch: Any, n: int) -> Work:
    h = torch.randn(16, 32, requires_grad=True)

    def work() -> None:
        out = torch.zeros(16, n, 32)
        for t in range(n):
            out[:, t] = h * 2
        out.sum().backward()

    return work


def joining(torch: Any, n: int) -> Work:
    parts = [torch.randn(16, 32, requires_grad=True) for _ in range(n)]
    return lambda: (torch.stack(parts).sum() + torch.cat(parts, 1).sum()).backward()


def deep(torch: Any, n: int) -> Any:
    return torch.nn.Sequential(*(torch.nn.Linear(16, 16) for _ in range(n)))


def building(torch: Any, n: int) -> Work:
    return lambda: torch.optim.Adam(deep(torch, n).parameters())


def sequential(torch: Any, n: int) -> Work:
    model, x = deep(torch, n), torch.randn(8, 16)
    return lambda: model(x).sum().backward()


def optimiser(torch: Any, n: int) -> Work:
    model = deep(torch, n // 2)
    for parameter in model.parameters():
        parameter.grad = torch.randn_like(parameter)
    return torch.optim.Adam(model.parameters()).step


def checkpoint(torch: Any, n: int) -> Work:
    model = deep(torch, n)

    def work() -> None:
        torch.save(model.state_dict(), file := io.BytesIO())
        model.load_state_dict(torch.load(io.BytesIO(file.getvalue())))

    return work


def loading(torch: Any, n: int) -> Work:
    data = torch.utils.data.TensorDataset(torch.randn(n, 64), torch.arange(n))
    return lambda: list(torch.utils.data.DataLoader(data, 32, shuffle=True))


def printing(torch: Any, n: int) -> Work:
    model, x = deep(torch, n), torch.randn(n, 1000)
    return lambda: (repr(model), repr(x))


def lstm(torch: Any, n: int) -> Work:
    layer, x = torch.nn.LSTM(32, 64), torch.randn(n, 16, 32)
    return lambda: layer(x)[0].sum().backward()


PROGRAMS = {
    "A chain of {} ops": (chain, 2000),
    "`x[:, t]` for {} steps": (slices, 100),
    "`for row in x`, {} rows": (rows, 100),
    "`out[:, t] = h` for {} steps": (writes, 100),
    "`stack` and `cat` of {} tensors": (joining, 200),
    "Building {} layers and their optimiser": (building, 50),
    "`Sequential` of {} layers": (sequential, 50),
    "Adam's step on {} parameters": (optimiser, 100),
    "Saving and loading {} layers": (checkpoint, 50),
    "`DataLoader` over {} rows": (loading, 2000),
    "Printing {} layers, and as many rows": (printing, 50),
    "`LSTM` over {} steps": (lstm, 50),
}


def beside_pytorch(rounds: int) -> None:
    with workers(1) as pair:

        def row(name: str) -> list[str]:
            make, n = PROGRAMS[name]
            usual, tenfold = (pair.time(make, size, rounds=rounds, duration=0.02) for size in (n, 10 * n))
            growth = tenfold.seconds / usual.seconds
            theirs = growth * tenfold.ratio / usual.ratio
            return [name.format(n), cell(usual), cell(tenfold), f"{growth:.0f}", f"{theirs:.0f}"]

        table("Growth", ["Program", "Usual", "Ten times", "Growth", "PyTorch's"], map(row, PROGRAMS))


def of_widgets() -> None:
    # Imported here, since PyTorch's process loads this file too.
    from pictures import best_time, rnn

    import minitorch
    import minitorch_widgets as mw

    def showing(widget: Callable[..., Any], tensor: Any) -> Work:
        return lambda: widget(tensor)._repr_mimebundle_()

    def diagnosing(n: int) -> Work:
        names = rnn(n)
        return lambda: repr(mw.diagnose(names["loss"], names["Wh"]))

    programs = {
        "`recording()`, {} ops": (lambda n: mw.recording()(chain(minitorch, n)), 1000),
        "`recording()`, {} layers": (lambda n: mw.recording()(sequential(minitorch, n)), 50),
        "`show_graph`, {} ops": (lambda n: showing(mw.show_graph, chain(minitorch, n)()), 2000),
        "`animate_backward`, {}-step RNN": (lambda n: showing(mw.animate_backward, rnn(n)["loss"]), 30),
        "`diagnose`, {}-step RNN": (diagnosing, 30),
        "`show_tensor`, {} rows of 1000": (lambda n: showing(mw.show_tensor, minitorch.randn(n, 1000)), 500),
    }

    def row(name: str) -> list[str]:
        make, n = programs[name]
        usual, tenfold = best_time(make(n)), best_time(make(10 * n))
        return [name.format(n), duration(usual), duration(tenfold), f"{tenfold / usual:.0f}"]

    table("Growth of the widgets", ["Program", "Usual", "Ten times", "Growth"], map(row, programs))


def report(rounds: int) -> None:
    beside_pytorch(rounds)
    of_widgets()
