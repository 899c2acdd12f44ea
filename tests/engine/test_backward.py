import gc
import itertools
import operator
import threading
import tracemalloc
import weakref

import pytest

import minitorch as torch
from minitorch.engine.backward import walk
from minitorch.engine.entry import seeds_for
from tests.oracle import compare, compare_error


def leaf(torch, values=(1.0, 2.0, 3.0)):
    return torch.tensor(values, requires_grad=True)


def accumulates(torch):
    x = leaf(torch)
    y = (x * x + x).sum()
    y.backward(retain_graph=True)
    first = x.grad
    y.backward()
    return x.grad, first is x.grad


def retains(torch):
    x = leaf(torch)
    h = x * 2
    h.retain_grad()
    h.mul_(3)
    (h * h).sum().backward()
    return h.grad, x.grad, h.is_leaf, h.retains_grad


def test_no_two_gradients_share_memory():
    a, b, c, seed, seen = leaf(torch), leaf(torch), leaf(torch), torch.ones(3), []
    c.register_hook(seen.append)
    (a + b.view(3) + c).backward(seed)
    a.grad.mul_(9)
    b.grad[0] = 5
    c.grad[1] = 7
    assert [each.tolist() for each in (a.grad, b.grad, c.grad)] == [[9, 9, 9], [5, 1, 1], [1, 7, 1]]
    assert seed.tolist() == seen[0].tolist() == [1, 1, 1]


def chosen_inputs(torch):
    a, b = leaf(torch), leaf(torch)
    h = a * b
    (h * h).sum().backward(inputs=[a], retain_graph=True)
    return (
        a.grad,
        b.grad,
        torch.autograd.grad([h.sum(), h], [h, b, leaf(torch)], [None, a], allow_unused=True),
    )


def third_derivative(torch):
    x = leaf(torch, 0.7)
    y = (x.tanh() * x.exp()) ** 2
    for _ in range(3):
        (y,) = torch.autograd.grad(y, x, create_graph=True)
    return y


def grad_with_a_graph(torch):
    x = leaf(torch)
    (x[1:] ** 3).sum().backward(create_graph=True)
    return torch.autograd.grad(x.grad.sum(), x)


def hooks(torch):
    x, seen = leaf(torch), []
    h = x * 2
    h.register_hook(lambda grad: seen.append(grad.tolist()))
    h.register_hook(lambda grad: grad * 10)
    h.register_hook(lambda grad: grad * 0).remove()
    x.register_hook(lambda grad: -grad)
    (h + h * 3).sum().backward()
    x.requires_grad_(False).requires_grad_(True)
    x.sum().backward()
    return seen, x.grad


def modes(torch):
    x = leaf(torch)

    @torch.no_grad()
    def counting():
        yield (x * 2).requires_grad
        with torch.enable_grad():
            found = (x * 2).requires_grad
        yield found

    with torch.set_grad_enabled(False):
        inside = (x * 2).requires_grad
    bare = torch.no_grad(lambda: torch.is_grad_enabled())
    with torch.inference_mode():
        inferring = (x * 2).requires_grad
    return inside, [(each, torch.is_grad_enabled()) for each in counting()], bare(), inferring, x.detach()


def through_data(torch):
    x = leaf(torch)
    y = (x * x).sum()
    x.data.mul_(2)
    y.backward()
    x.data = torch.ones(2, dtype=torch.float64)
    first, x.grad = x.grad, None
    (x * 3).sum().backward()
    return first, x.grad


def graph_names(torch):
    x = leaf(torch)
    y = (x * 2).sum()
    (multiply, _), *_ = y.grad_fn.next_functions
    return (
        y.grad_fn.name(),
        [type(each).__name__ for each, _ in multiply.next_functions],
        multiply.next_functions[0][0].variable,
    )


def slices_in_a_loop(torch):
    x = leaf(torch, [[1.0, 2.0], [3.0, 4.0]])
    (sum(row.prod() * x[0, 1] for row in x) + x.sum() + x[[0, 0]].sum()).backward()
    return x.grad


def whole_functions(torch):
    F, x, v = torch.autograd.functional, torch.tensor([1.0, 2.0]), torch.tensor([0.5, -1.0])

    def many(x):
        return x.exp() * x[0]

    def one(x):
        return many(x).sum()

    pair = F.jacobian(lambda a, b: (a * b, a.sum()), (x, v))
    return (
        F.jacobian(many, x),
        F.hessian(one, x),
        F.vjp(many, x, v),
        F.jvp(many, x, v),
        F.hvp(one, x, v),
        pair,
    )


def variable(torch):
    return torch.autograd.Variable(torch.ones(2), requires_grad=True), isinstance(
        torch.ones(1), torch.autograd.Variable
    )


@pytest.mark.filterwarnings("ignore:Using backward")
@pytest.mark.parametrize(
    "program",
    [
        accumulates,
        retains,
        chosen_inputs,
        third_derivative,
        grad_with_a_graph,
        hooks,
        modes,
        through_data,
        graph_names,
        slices_in_a_loop,
        whole_functions,
        variable,
    ],
)
def test_behaves_as_pytorch_does(program):
    compare(program)


def twice(torch):
    y = leaf(torch).exp().sum()
    y.backward()
    y.backward()


def saved_input_changed(torch):
    h = leaf(torch) * 1
    y = h.sin()
    h[0] = 0
    y.sum().backward()


def saved_result_of_in_place_changed(torch):
    (leaf(torch) * 1).exp_().add_(1).sum().backward()


def anomaly(torch):
    with torch.autograd.set_detect_anomaly(True):
        (leaf(torch, [0.0]).sqrt() * 0).backward()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("program", "says"),
    [
        (twice, "second time.*exp.*retain_graph"),
        (saved_input_changed, r"'input' of sin, with shape \[3\]"),
        (saved_result_of_in_place_changed, "result of exp"),
        (anomaly, "sqrt"),
        (lambda torch: leaf(torch).add_(1), "no_grad"),
        (lambda torch: leaf(torch)[0].zero_(), "view of a leaf"),
        (lambda torch: torch.ones(1).backward(), "requires_grad=True"),
        (lambda torch: leaf(torch).backward(torch.ones(2)), r"\[2\].*\[3\]"),
        (lambda torch: torch.autograd.grad(leaf(torch).sum(), leaf(torch)), "allow_unused"),
        (lambda torch: (leaf(torch) * 2).requires_grad_(False), "detach"),
        (lambda torch: setattr(leaf(torch), "grad", torch.ones(2)), r"\[2\]"),
    ],
)
def test_mistakes_are_explained(program, says):
    compare_error(program, match=says)


def test_a_failed_backward_changes_no_grad():
    a, b = leaf(torch), leaf(torch)
    spoiled = a.exp()
    loss = (spoiled + b * 2).sum()
    spoiled.add_(1)
    with pytest.raises(RuntimeError, match="in-place"):
        loss.backward()
    assert a.grad is None and b.grad is None


def test_a_walk_changes_nothing():
    x = leaf(torch)
    x.register_hook(lambda grad: grad * 0)
    loss = (x * x).sum()
    steps = list(walk(seeds_for(loss, None)))
    assert [node.op.name for node, _, _ in steps] == ["sum", "mul", "leaf"]
    assert steps[-1][1].tolist() == [2, 4, 6] and x.grad is None
    loss.backward()


def test_an_interrupted_backward_leaves_grad_mode_as_it_was():
    def interrupt(grad):
        raise KeyboardInterrupt

    x = leaf(torch)
    x.register_hook(interrupt)
    with pytest.raises(KeyboardInterrupt):
        x.sum().backward()
    assert torch.is_grad_enabled() and x.grad is None


def test_grad_mode_is_per_thread():
    seen = []
    with torch.no_grad():
        thread = threading.Thread(target=lambda: seen.append((leaf(torch) * 2).requires_grad))
        thread.start()
        thread.join()
    assert seen == [True]


@pytest.fixture
def no_cycle_collector():
    gc.disable()
    yield
    gc.enable()


def test_a_long_chain_runs_backward_and_is_freed(no_cycle_collector):
    x = leaf(torch, 1.0)
    y = x * 1
    first = weakref.ref(y._node)
    for _ in range(100_000):
        y = y + x
    y.backward()
    assert x.grad == 100_001
    del y
    assert first() is None


@pytest.mark.cpu_only("It measures the host's memory")
def test_training_memory_stays_flat(no_cycle_collector):
    model = torch.nn.Sequential(
        torch.nn.Linear(64, 100), torch.nn.ReLU(inplace=True), torch.nn.Linear(100, 10)
    )
    optimizer = torch.optim.Adam(model.parameters())
    x, y = torch.randn(100, 64), torch.randint(10, (100,))

    def memory_after(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            logits = model(x)
            logits[:, 0] *= 2
            torch.nn.functional.cross_entropy(logits, y).backward()
            optimizer.step()
        # Collecting also empties Python's own stocks of spare tuples, which would look like a leak.
        assert gc.collect() == 0
        return tracemalloc.get_traced_memory()[0]

    gc.collect()
    tracemalloc.start()
    early, late = memory_after(100), memory_after(300)
    tracemalloc.stop()
    assert late - early < 20_000


def test_large_values_go_as_soon_as_backward_has_no_use_for_them():
    x = torch.ones(10_000, requires_grad=True)
    unsaved = x + 1
    saved = (unsaved + 1).exp()
    loss = saved.sum()
    unsaved, saved = weakref.ref(unsaved.raw), weakref.ref(saved.raw)
    assert unsaved() is None and saved() is not None
    loss.backward()
    assert saved() is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"])
def test_operators_on_like_tensors_agree_with_the_functions(name):
    """They take a shortcut, and on 0-d tensors use NumPy's scalars. The same values in a row do neither."""
    function = getattr(
        torch, {"truediv": "div", "floordiv": "floor_divide", "mod": "remainder"}.get(name, name)
    )
    values = [-2.0, 0.0, 0.5, 2.0, 3.0, 1e30, float("inf"), float("nan")]
    pairs = list(itertools.product(values, values))
    rows = [leaf(torch, each) for each in zip(*pairs)]
    expected = function(*rows)
    (expected * 3).backward()
    for at, pair in enumerate(pairs):
        a, b = (leaf(torch, each) for each in pair)
        result = getattr(operator, name)(a, b)
        (result * 3).backward()
        wanted = [expected[at].detach(), *(row.grad[at] for row in rows)]
        torch.testing.assert_close([result.detach(), a.grad, b.grad], wanted, equal_nan=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"])
@pytest.mark.parametrize("number", [-2, 0, 0.5, 2, 3, 2.0, 1e300, float("nan")])
@pytest.mark.parametrize("reflected", [False, True])
def test_operators_with_a_number_agree_with_the_long_way(name, number, reflected):
    def with_number(x):
        return getattr(operator, name)(*((number, x) if reflected else (x, number)))

    assert_shortcut_changes_nothing(with_number)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", ["neg", "abs", "relu", "exp", "log", "sqrt", "rsqrt", "sigmoid", "tanh", "asin"]
)
def test_curves_agree_with_the_long_way(name):
    assert_shortcut_changes_nothing(getattr(torch, name))


def test_a_scalar_s_power_is_the_same_however_it_is_spelled():
    for x in torch.linspace(0.1, 9, 50):
        x = x.clone()
        assert x**1.7 == x.pow(1.7) and 2.5**x == torch.pow(2.5, x)


def assert_shortcut_changes_nothing(function):
    """A view never takes the shortcut."""
    values = [-float("inf"), -2.0, -0.0, 0.5, 2.0, 3.0, 1e30, float("inf"), float("nan")]
    row = leaf(torch, values)
    expected = function(row[:])
    (expected * 3).backward()
    for index in [..., *range(len(values))]:
        x = row.detach()[index].clone().requires_grad_()
        result = function(x)
        (result * 3).backward()
        assert result.grad_fn.name() == expected.grad_fn.name()
        wanted = [expected.detach()[index], row.grad[index]]
        torch.testing.assert_close([result.detach(), x.grad], wanted, equal_nan=True)
