"""The routes that ordinary ops take only on large inputs, which the table's small samples do not reach."""

from math import inf, nan

import numpy as np
import pytest

import minitorch
from tests.oracle import compare

ODD = [-inf, inf, nan, 0.0, -0.0, 1e-30, -1e-30, 1e30]


def with_gradient(torch, x, function):
    out = function(x.requires_grad_())
    out.backward(torch.rand(out.shape, dtype=out.dtype))
    return out.detach(), x.grad


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "bool", "bfloat16"])
@pytest.mark.parametrize("shape", [(37, 512), (3, 21, 512), (512, 1024)])
def test_a_transposed_copy_is_contiguous_and_exact(shape, dtype):
    x = minitorch.randint(3, shape).to(getattr(minitorch, dtype)).mT
    for view in (x, x[..., 1:]):
        copy = view.contiguous()
        assert copy.is_contiguous() and copy.dtype is x.dtype and copy.tolist() == view.tolist()


@pytest.mark.parametrize("dim", [0, 1, 2])
@pytest.mark.parametrize("shape", [(20, 30, 128), (1, 300, 2), (0, 300, 2)])
def test_many_running_sums_at_once(shape, dim):
    compare(lambda torch: with_gradient(torch, torch.rand(shape), lambda x: x.cumsum(dim)), 1e-7)
    compare(lambda torch: torch.randint(9, shape).cumsum(dim))
    x = minitorch.ones(shape)
    assert x.cumsum(dim).is_contiguous() and (x == 1).all()


@pytest.mark.parametrize("dim", [0, 1, 2])
@pytest.mark.parametrize("turned", [False, True])
def test_picking_many_elements(dim, turned):
    def program(torch):
        def source():
            return torch.rand(12, 20, 30).transpose(0, 2) if turned else torch.rand(30, 20, 12)

        index, signed = torch.randint(12, (11, 9, 10)), torch.randint(-12, 12, (700,))
        return [
            with_gradient(torch, source(), lambda x: x.gather(dim, index)),
            with_gradient(torch, source(), lambda x: x.index_select(dim, index.flatten())),
            with_gradient(torch, source(), lambda x: x[(*[slice(None)] * dim, signed)]),
            with_gradient(torch, source(), lambda x: x[signed, signed.abs()]),
            source().scatter_add(dim, index, torch.rand(index.shape)),
        ]

    compare(program)


@pytest.mark.parametrize("slope", [0.0, 0.2, 1.0, -0.5, 3.0])
def test_leaky_relu_of_any_slope(slope):
    def program(torch):
        x = torch.cat([torch.randn(2000), torch.tensor(ODD)])
        return with_gradient(torch, x, lambda x: torch.nn.functional.leaky_relu(x, slope))

    compare(program)


@pytest.mark.parametrize("bounds", [{"min": 0}, {"max": 0.5}, {"min": nan}])
def test_clamp_with_one_bound(bounds):
    compare(lambda torch: torch.cat([torch.randn(5000), torch.tensor(ODD)]).clamp(**bounds))


@pytest.mark.cpu_only("A GPU has formulas of its own, whatever the size")
@pytest.mark.parametrize("extra", [1.0, *ODD])
@pytest.mark.parametrize("divisor", [0.1, -0.1, 3, 1e-9, 0.0, inf, 1e50, None])
def test_float_division_is_as_exact_as_numpy_s(divisor, extra):
    rng = np.random.default_rng(0)
    near_multiples = np.arange(-500, 500, dtype=np.float32) * np.float32(0.1)
    x = np.concatenate([near_multiples, rng.normal(0, 1e3, 1000), [extra]]).astype(np.float32)
    y = rng.uniform(0.01, 3, x.shape).astype(np.float32) if divisor is None else divisor
    ours, by = minitorch.tensor(x), minitorch.tensor(y) if divisor is None else y
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal((ours % by).numpy(), x % y, strict=True)
        np.testing.assert_array_equal((ours // by).numpy(), x // y, strict=True)


@pytest.mark.cpu_only("A GPU has formulas of its own, whatever the size")
def test_a_remainder_of_zero_has_one_sign_at_any_size():
    few, many = (minitorch.full((count,), -6.0) % -3 for count in (2, 2000))
    assert np.signbit(many.tolist()).all() and np.signbit(few.tolist()).all()
