"""trace_element finds exactly the elements that are read, whatever their values."""

import numpy as np
import pytest

import minitorch as torch
import minitorch.nn.functional as F
import minitorch_widgets as mw
from minitorch import nn


class Reversed(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.flip(0), x * 2

    @staticmethod
    def backward(ctx, first, second):
        return first.flip(0) + 2 * second


def overwritten(x):
    y = x * 1
    y[1] = y[2] * y[3]
    return y


def cells(widget, index=None):
    """For each input, the flat positions that feed an element."""
    return [np.flatnonzero(mask.tolist()).tolist() for mask in widget.sources(index).values()]


ROW_1, TOP_RIGHT = [4, 5, 6, 7], [2, 3, 6, 7]
CASES = {
    "matmul": (lambda x: x @ torch.zeros(4, 2), (1, 0), ROW_1),
    "sum": (lambda x: x.sum(0), (2,), [2, 6, 10, 14]),
    "max": (lambda x: x.max(1), (1,), ROW_1),
    "max on the diagonal": (lambda x: (x + 9 * torch.eye(4)).max(0), (1,), [1, 5, 9, 13]),
    "min on the diagonal": (lambda x: (x - 9 * torch.eye(4)).min(1), (1,), ROW_1),
    "topk": (lambda x: x.flatten()[4:8].topk(2), (1,), ROW_1),
    "amin": (lambda x: x.amin(1), (1,), ROW_1),
    "sort": (lambda x: x.sort(1), (1, 2), ROW_1),
    "softmax": (lambda x: (1000 * x).softmax(1), (1, 2), ROW_1),
    "cumsum": (lambda x: x.cumsum(1), (1, 1), [4, 5]),
    "relu": (lambda x: (-x.abs()).relu(), (1, 1), [5]),
    "clamp": (lambda x: x.clamp(50, 60), (1, 1), [5]),
    "floor": (lambda x: x.floor(), (1, 1), [5]),
    "times zero": (lambda x: x * 0, (1, 1), [5]),
    "root of zero": (lambda x: (x - x).sqrt(), (1, 1), [5]),
    "already NaN": (lambda x: (x - 100).log().acosh().sum(1), (1,), ROW_1),
    "gather": (lambda x: x.gather(1, torch.tensor([[3], [0]])), (0, 0), [3]),
    "index": (lambda x: x[[2, 2, 0]].T, (1, 0), [9]),
    "masked": (lambda x: x.masked_fill(torch.ones(4, 4).triu(1) > 0, -torch.inf).softmax(1), (1, 0), [4, 5]),
    "tril": (lambda x: x.tril().sum(1), (1,), [4, 5]),
    "diagonal": (lambda x: x.diagonal(), (2,), [10]),
    "max pool": (lambda x: F.max_pool2d(x[None], 2), (0, 0, 1), TOP_RIGHT),
    "padded conv": (lambda x: F.conv2d(x[None], torch.zeros(1, 1, 3, 3), padding=1), (0, 0, 3), TOP_RIGHT),
    "in place": (overwritten, (1, 0), [8, 12]),
    "custom function": (lambda x: Reversed.apply(x)[0], (0, 1), [13]),
}


@pytest.mark.parametrize(("function", "index", "expected"), CASES.values(), ids=CASES)
def test_exactly_the_elements_that_are_read(function, index, expected):
    x = torch.linspace(-2, 2, 16).reshape(4, 4)
    assert cells(mw.trace_element(function, x), index) == [expected]


def test_a_zero_derivative_is_shown_apart():
    x = torch.tensor([1.0, 5.0, 2.0, 9.0])
    answer = mw.trace_element(lambda x: 3 * x[:3].max(), x).answer
    assert answer["words"] == "result depends on 3 elements of x"
    assert answer["derivatives"] == [{0: "0", 1: "3", 2: "0"}]
    assert [paths[0].count("M") for paths in answer["highlights"][0].values()] == [1, 2]


def test_the_key_mentions_zero_derivatives_only_where_there_are_some():
    x = torch.tensor([1.0, 2.0])
    assert "derivative" in mw.trace_element(torch.max, x).picture()
    assert "derivative" not in mw.trace_element(torch.sum, x).picture()


def test_a_graph_is_traced_to_its_leaves_even_after_backward_and_a_step():
    a, b = torch.ones(2, 3, requires_grad=True), torch.ones(3, 2, requires_grad=True)
    hidden = a * 2
    out = hidden @ b
    assert cells(mw.trace_element(out, hidden, at=(1, 0))) == [[3, 4, 5]]
    out.sum().backward()
    assert mw.trace_element(out, a).answer["derivatives"] == [{0: "2", 1: "2", 2: "2"}]
    with torch.no_grad():
        b -= 1
    widget = mw.trace_element(out, at=(1, -1))
    assert repr(widget) == "out[1, 1] depends on 3 elements of a, 3 elements of b"
    assert "changed" in widget.answer["caveat"] and widget.answer["derivatives"] == [{}, {}]


def test_a_wide_recurrent_layer_depends_on_all_of_the_past():
    assert cells(mw.trace_element(nn.RNN(2, 128), torch.ones(5, 2), at=(2, 0))) == [[0, 1, 2, 3, 4, 5]]


def test_an_unused_input_feeds_nothing():
    assert cells(mw.trace_element(lambda a, b: a + 1, torch.ones(2), torch.ones(2))) == [[0], []]


def test_a_changed_mask_is_refused():
    x, mask = torch.ones(2, requires_grad=True), torch.tensor([True, False])
    out = x.masked_fill(mask, 0)
    mask.fill_(True)
    with pytest.raises(RuntimeError, match="freed or changed"):
        mw.trace_element(out)


def test_tracing_a_module_leaves_it_and_the_random_stream_alone():
    model, x = nn.Sequential(nn.BatchNorm1d(2), nn.Dropout(0.001)), torch.rand(3, 2)
    state = torch.manual_seed(0).get_state()
    with torch.no_grad():
        assert cells(mw.trace_element(model, x)) == [[0, 2, 4]]
    assert torch.equal(torch.get_rng_state(), state) and not model[0].running_mean.any()
    assert model[0].weight.grad is None and not x.requires_grad


def test_whole_numbers_are_data_unless_there_are_floats():
    whole = torch.arange(4).reshape(2, 2)
    assert cells(mw.trace_element(torch.matmul, whole, whole + 1, at=(0, 1))) == [[0, 1], [1, 3]]
    assert cells(mw.trace_element(F.embedding, whole, torch.ones(4, 2), at=(1, 0, 1))) == [[5]]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: mw.trace_element(torch.ones(2)), RuntimeError, "pass a function"),
        (lambda: mw.trace_element(torch.argmax, torch.ones(2)), RuntimeError, "differentiable"),
        (lambda: mw.trace_element(torch.exp, torch.ones(2), at=2), IndexError, r"shape \[2\]"),
        (lambda: mw.trace_element(torch.exp, torch.ones(200, 200)), ValueError, "20,000 elements"),
        (lambda: mw.trace_element(torch.exp, torch.ones(0)), ValueError, "from 1 to"),
        (lambda: mw.trace_element(sum, *[torch.ones(3000)]), ValueError, "cannot be traced"),
        (lambda: mw.trace_element(3), TypeError, "not int"),
    ],
)
def test_mistakes_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_no_derivative_is_computed_from_a_weight_changed_through_data():
    w, x = torch.tensor([2.0], requires_grad=True), torch.tensor([0.5], requires_grad=True)
    out = w * x
    w.data -= 1
    answer = mw.trace_element(out, x).answer
    assert answer["derivatives"] == [{}] and "changed" in answer["caveat"]


def test_a_dropped_channel_depends_on_nothing():
    torch.manual_seed(0)
    x = torch.ones(1, 8, 2, 2, requires_grad=True)
    out = F.dropout2d(x, 0.5)
    widget, kept = mw.trace_element(out), out[0, :, 0, 0].bool().tolist()
    assert True in kept and False in kept
    assert [cells(widget, (0, c, 0, 0)) for c in range(8)] == [[[4 * c] * kept[c]] for c in range(8)]
