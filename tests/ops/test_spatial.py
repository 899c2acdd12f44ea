"""Convolution, pooling, the norms and resampling: random geometry, large inputs, precision and error messages."""

import numpy as np
import pytest

import minitorch
from minitorch.kernels import strips
from minitorch.nn import functional as F
from tests.oracle import assert_same, compare, require

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def run(torch, name, shapes, *args, dtype="float64", **kwargs):
    """An op's results on seeded inputs of these shapes, and then the inputs' gradients."""
    rng = np.random.default_rng(0)

    def noise(shape):
        return torch.from_numpy(rng.standard_normal(tuple(shape))).to(getattr(torch, dtype))

    inputs = [noise(shape).requires_grad_() for shape in shapes]
    function = name if callable(name) else lambda F, *args, **kwargs: getattr(F, name)(*args, **kwargs)
    result = function(torch.nn.functional, *inputs, *args, **kwargs)
    out = result[0] if isinstance(result, tuple) else result
    return [result, *torch.autograd.grad(out, inputs, noise(out.shape))]


def some(rng, dims, low, high):
    return tuple(rng.integers(low, high + 1, dims).tolist())


def convolution(rng, dims):
    groups, channels, filters = int(rng.integers(1, 3)), *some(rng, 2, 1, 7)
    batch, kernel = int(rng.integers(1, 20)), some(rng, dims, 1, 4)
    shapes = [(batch, groups * channels, *some(rng, dims, 3, 9)), (groups * filters, channels, *kernel)]
    options = {
        "stride": some(rng, dims, 1, 3),
        "padding": some(rng, dims, 0, 3),
        "dilation": some(rng, dims, 1, 3),
    }
    return f"conv{dims}d", [*shapes, (groups * filters,)], options | {"groups": groups}


def transposed_convolution(rng, dims):
    _, (images, weight, _), options = convolution(rng, dims)
    extras = tuple(int(rng.integers(step)) for step in options["stride"])
    shapes = [(images[0], weight[0], *some(rng, dims, 2, 4)), weight, images[1:2]]
    return f"conv_transpose{dims}d", shapes, options | {"output_padding": extras}


def windows(rng, dims):
    kernel = some(rng, dims, 1, 4)
    padding = tuple(int(rng.integers(taps // 2 + 1)) for taps in kernel)
    options = {"kernel_size": kernel, "stride": some(rng, dims, 1, 3), "padding": padding}
    return [(2, 2, *some(rng, dims, 4, 9))], options | {"ceil_mode": bool(rng.integers(2))}


def max_pooling(rng, dims):
    shapes, options = windows(rng, dims)
    return f"max_pool{dims}d", shapes, options | {"dilation": some(rng, dims, 1, 2), "return_indices": True}


def average_pooling(rng, dims):
    shapes, options = windows(rng, dims)
    return f"avg_pool{dims}d", shapes, options | {"count_include_pad": bool(rng.integers(2))}


def adaptive_pooling(rng, dims):
    name = f"adaptive_{rng.choice(['max', 'avg'])}_pool{dims}d"
    return name, [(2, 2, *some(rng, dims, 1, 9))], {"output_size": some(rng, dims, 1, 9)}


def interpolation(rng, dims):
    blending = [["linear"], ["bilinear", "bicubic"], ["trilinear"]][dims - 1]
    options = {"mode": str(rng.choice(["nearest", "nearest-exact", "area", *blending * 3]))}
    if options["mode"] in blending:
        options |= {"align_corners": bool(rng.integers(2)), "antialias": dims == 2 and bool(rng.integers(2))}
    if rng.integers(2):
        options["size"] = some(rng, dims, 2, 12)
    else:
        options["scale_factor"] = rng.choice([0.5, 0.75, 1, 1.5, 2, 3], dims).tolist()
    return "interpolate", [(1, 2, *some(rng, dims, 4, 9))], options


def padding(rng, dims):
    mode = str(rng.choice(["constant", "reflect", "replicate", "circular"]))
    return "pad", [(2, 2, *some(rng, dims, 4, 6))], {"pad": some(rng, 2 * dims, -1, 3), "mode": mode}


FAMILIES = [
    convolution,
    transposed_convolution,
    max_pooling,
    average_pooling,
    adaptive_pooling,
    interpolation,
    padding,
]


@pytest.mark.parametrize("dims", [1, 2, 3])
@pytest.mark.parametrize("draw", FAMILIES)
def test_random_geometry(draw, dims):
    torch, rng = require("torch"), np.random.default_rng(dims)
    for _ in range(20):
        name, shapes, options = draw(rng, dims)
        print(name, shapes, options)
        try:
            expected = run(torch, name, shapes, **options)
        except RuntimeError:
            with pytest.raises(RuntimeError):
                run(minitorch, name, shapes, **options)
        else:
            assert_same(run(minitorch, name, shapes, **options), expected)


def batch_norm(F, input, weight, bias):
    return F.batch_norm(input, None, None, weight, bias, training=True)


def group_norm(F, input, weight, bias):
    return F.group_norm(input, 2, weight, bias)


def layer_norm(F, input, weight, bias):
    return F.layer_norm(input, weight.shape, weight, bias)


def rms_norm(F, input, weight):
    return F.rms_norm(input, weight.shape, weight)


# Each is several blocks, with a short one at the end.
LARGE = [
    ("conv2d", [(37, 3, 28, 28), (8, 3, 5, 5), (8,)], {"padding": 2}),
    ("conv2d", [(45, 16, 14, 14), (24, 16, 3, 3), (24,)], {"padding": 1}),
    ("conv2d", [(5, 8, 40, 70), (8, 8, 3, 3)], {"stride": (2, 1)}),
    ("conv2d", [(70, 96, 4, 4), (96, 96, 3, 3)], {"padding": 1}),
    ("conv_transpose2d", [(67, 16, 14, 14), (16, 8, 4, 4), (8,)], {"stride": 2, "padding": 1}),
    ("max_pool2d", [(33, 9, 28, 28)], {"kernel_size": 2, "return_indices": True}),
    ("max_pool2d", [(1, 3, 230, 230)], {"kernel_size": 3, "stride": 2, "padding": 1}),
    ("avg_pool2d", [(33, 9, 28, 28)], {"kernel_size": 3, "stride": 2, "padding": 1}),
    ("interpolate", [(33, 9, 14, 14)], {"scale_factor": 2, "mode": "bilinear"}),
    (batch_norm, [(33, 9, 28, 28), (9,), (9,)], {}),
    (batch_norm, [(4001, 50), (50,), (50,)], {}),
    (group_norm, [(33, 8, 28, 28), (8,), (8,)], {}),
    (layer_norm, [(33, 101, 64), (64,), (64,)], {}),
    (layer_norm, [(201, 1000), (1000,), (1000,)], {}),
    (rms_norm, [(33, 101, 64), (64,)], {}),
]


@pytest.mark.parametrize(("name", "shapes", "options"), LARGE)
@pytest.mark.cpu_only("It is about the CPU's threads")
def test_large_inputs_match_pytorch_on_any_number_of_threads(name, shapes, options):
    before, found = minitorch.get_num_threads(), []
    try:
        for count in (1, 3):
            minitorch.set_num_threads(count)
            found.append(run(minitorch, name, shapes, dtype="float32", **options))
    finally:
        minitorch.set_num_threads(before)
    expected = run(require("torch"), name, shapes, **options)
    for alone, shared, exact in zip(*found, expected):
        if isinstance(exact, tuple):
            assert_same(shared[1], exact[1])
            alone, shared, exact = alone[0], shared[0], exact[0]
        np.testing.assert_array_equal(alone.raw, shared.raw)
        assert shared.is_contiguous()
        exact = exact.detach().numpy()
        np.testing.assert_allclose(shared.raw, exact, atol=3e-6 * abs(exact).max())


@pytest.mark.parametrize("small_products", [False, True])
@pytest.mark.parametrize(("batch", "channels", "width"), [(9, 64, 14), (7, 8, 24), (3, 8, 32), (2, 8, 45)])
def test_convolution_as_tuned_for_either_kind_of_blas(small_products, batch, channels, width, monkeypatch):
    monkeypatch.setattr(strips, "_has_small_products", lambda: small_products)
    monkeypatch.setattr(strips, "_tile", strips._tile.__wrapped__)
    monkeypatch.setattr(strips, "_small_height", strips._small_height.__wrapped__)
    compare(
        lambda torch: run(torch, "conv2d", [(batch, channels, 5, width), (64, channels, 3, 3)], padding=1)
    )


@pytest.mark.parametrize("norm", [batch_norm, group_norm, layer_norm])
def test_norms_keep_their_precision_far_from_zero(norm):
    def program(torch, dtype):
        values = (1000 + np.random.default_rng(0).standard_normal((3000, 8, 8))).astype(np.float32)
        input, weight = torch.from_numpy(values).to(dtype), torch.ones(8, dtype=dtype)
        return norm(torch.nn.functional, input, weight, weight).float()

    torch = require("torch")
    assert_same(program(minitorch, minitorch.float32), program(torch, torch.float64), 5e-4)


@pytest.mark.parametrize(("rows", "columns"), [(1, 4), (4, 1), (1, 1), (4, 4)])
def test_zero_times_nan_is_nan_in_a_product_of_any_shape(rows, columns):
    for left, right in (0.0, float("nan")), (float("nan"), 0.0):
        assert (minitorch.full((rows, 1), left) @ minitorch.full((1, columns), right)).isnan().all()


@pytest.mark.parametrize("rows", [1, 2])
def test_a_nan_weight_shows_even_where_the_scale_is_zero(rows):
    assert F.rms_norm(minitorch.full((rows, 4), 1e30), (4,), minitorch.full((4,), float("nan"))).isnan().all()


@pytest.mark.parametrize("width", [7, 253, 254, 300])
def test_max_pool_finds_its_winners_in_wide_images_with_ties_and_nans(width):
    values = np.random.default_rng(0).integers(0, 3, (2, 2, 5, width)).astype(np.float32)
    values[values + np.arange(width) % 5 == 6] = np.nan

    def program(torch):
        input = torch.tensor(values, requires_grad=True)
        out, indices = torch.nn.functional.max_pool2d(input, (2, 3), 2, 1, return_indices=True)
        out.backward(torch.ones_like(out))
        return out, indices, input.grad

    compare(program)


def test_a_nan_spoils_only_its_own_row_of_layer_norm():
    input = minitorch.randn(3000, 64)
    input[7, 3] = float("nan")
    assert F.layer_norm(input, (64,)).isnan().any(1).nonzero().tolist() == [[7]]


def test_whole_numbers_stay_whole():
    image = minitorch.arange(16.0).view(1, 1, 4, 4)
    assert F.avg_pool2d(image, 3, 1).flatten().tolist() == [5, 6, 9, 10]
    assert F.conv2d(image, minitorch.ones(1, 1, 3, 3)).flatten().tolist() == [45, 54, 81, 90]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize(
    ("name", "shapes", "options"),
    [
        ("conv2d", [(2, 2, 4, 4), (2, 2, 3, 3), (2,)], {}),
        ("max_pool2d", [(2, 2, 4, 4)], {"kernel_size": 2}),
        ("avg_pool2d", [(2, 2, 4, 4)], {"kernel_size": 2}),
        ("pad", [(2, 2)], {"pad": (1, 1), "value": 0.5}),
        ("unfold", [(2, 2, 4, 4)], {"kernel_size": 2}),
        ("interpolate", [(1, 2, 3, 3)], {"size": 5, "mode": "bilinear"}),
        (batch_norm, [(8, 3), (3,), (3,)], {}),
        (layer_norm, [(3, 8), (8,), (8,)], {}),
    ],
)
def test_half_precision(name, shapes, options, dtype):
    compare(
        lambda torch: run(torch, name, shapes, dtype=dtype, **options),
        {"float16": 4e-3, "bfloat16": 3e-2}[dtype],
    )


@pytest.mark.cpu_only("It names the CPU's autocast")
def test_a_cnn_under_autocast():
    def program(torch):
        nn = torch.nn
        model = nn.Sequential(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.MaxPool2d(2), nn.GroupNorm(2, 4))
        with torch.autocast("cpu", torch.bfloat16):
            return model(torch.randn(4, 1, 6, 6)), model[1].running_var

    compare(program, 3e-2)


def test_results_are_not_views_and_can_be_written_to():
    input = minitorch.randn(1, 4, 2, 2, requires_grad=True)
    for out in (F.pad(input, (0, 0)), F.max_pool2d(input, 1), F.interpolate(input, 2), F.unfold(input, 1)):
        assert out.relu_().untyped_storage().data_ptr() != input.data_ptr()
        out.sum().backward()
    assert input.grad.tolist() == (4.0 * (input > 0)).tolist()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda ones: F.conv2d(ones(2, 8, 8, 3), ones(4, 3, 3, 3)), "channels seem to be last"),
        (lambda ones: F.conv2d(ones(64, 8, 8), ones(4, 1, 3, 3)), r"unsqueeze\(1\)"),
        (
            lambda ones: F.conv2d(ones(2, 6, 8, 8), ones(4, 3, 3, 3)),
            r"takes 3 channels.*\[2, 6, 8, 8\], has 6",
        ),
        (lambda ones: F.conv2d(ones(2, 1, 2, 4), ones(4, 1, 5, 5), padding=1), "it is 4x6.*spans 5x5"),
        (lambda ones: F.conv2d(ones(1, 4, 4).double(), ones(1, 1, 3, 3)), "float64 and torch.float32"),
        (lambda ones: F.max_pool2d(ones(1, 1, 1), 2, padding=1, dilation=2), "nothing but padding"),
        (lambda ones: F.batch_norm(ones(1, 3), None, None, training=True), r"model.eval\(\)"),
        (lambda ones: F.layer_norm(ones(2, 3), (4,)), r"ends in \[4\].*\[2, 3\]"),
        (lambda ones: F.interpolate(ones(3, 8, 8), 4, mode="bilinear"), r"\(batch, channels, length\)"),
    ],
)
def test_errors_say_what_to_try(mistake, advice):
    with pytest.raises((RuntimeError, ValueError), match=advice):
        mistake(minitorch.ones)
