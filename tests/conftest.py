from contextlib import nullcontext
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

import minitorch
from tests.gpu.devices import as_default, gpu_named

pytest.register_assert_rewrite("tests.oracle")

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

# The tests in these run on the CPU, and then again with a GPU as the default device, unless marked cpu_only.
ON_EVERY_DEVICE = (
    "tests/data/",
    "tests/distributions/",
    "tests/engine/",
    "tests/kernels/test_large.py",
    "tests/nn/",
    "tests/ops/",
    "tests/optim/test_rules.py",
    "tests/serialization/test_round_trips.py",
    "tests/test_printing.py",
    "tests/textbook/",
    "tests/widgets/graph/",
    "tests/widgets/test_base.py",
    "tests/widgets/test_monitor.py",
    "tests/widgets/test_playground.py",
    "tests/widgets/test_show_",
    "tests/widgets/test_trace_element.py",
)


def pytest_addoption(parser):
    parser.addoption(
        "--device",
        choices=["cpu", "stand-in", "cuda"],
        help="run only the tests for this device (by default: the CPU's, and the GPU's on a stand-in for CuPy)",
    )


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "cpu_only(reason): says nothing about a GPU, so is not repeated on one"
    )


def pytest_ignore_collect(collection_path, config):
    """A machine that is borrowed for its GPU may lack what the other tests import."""
    if config.getoption("device") not in ("stand-in", "cuda"):
        return None
    path = collection_path.relative_to(config.rootpath).as_posix()
    wanted = any(each.startswith(path) or path.startswith(each) for each in ("tests/gpu/", *ON_EVERY_DEVICE))
    return None if wanted and ("widgets" not in path or find_spec("anywidget")) else True


def pytest_generate_tests(metafunc):
    test = metafunc.definition
    gpu = "cuda" if metafunc.config.getoption("device") == "cuda" else "stand-in"
    if "gpu" in metafunc.fixturenames:
        metafunc.parametrize("device", [gpu], indirect=True)
    elif test.nodeid.startswith(ON_EVERY_DEVICE):
        metafunc.parametrize("device", ["cpu", gpu], indirect=True)


def pytest_collection_modifyitems(config, items):
    def device_of(item):
        return item.callspec.params.get("device", "cpu") if hasattr(item, "callspec") else "cpu"

    items[:] = [item for item in items if device_of(item) == "cpu" or not item.get_closest_marker("cpu_only")]
    if chosen := config.getoption("device"):
        items[:] = [item for item in items if device_of(item) == chosen]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Such a machine may even lack the small packages that minitorch imports only when it needs them."""
    try:
        return (yield)
    except ModuleNotFoundError as error:
        if item.config.getoption("device") and error.name in ("ml_dtypes", "safetensors", "threadpoolctl"):
            pytest.skip(f"needs {error.name}")
        raise


@pytest.fixture(autouse=True)
def device(request):
    """The device that this run of a test is for."""
    name = getattr(request, "param", "cpu")
    if name == "cpu":
        yield minitorch.device("cpu")
        return
    with gpu_named(name) as place, nullcontext() if "gpu" in request.fixturenames else as_default(place):
        yield place


@pytest.fixture
def gpu(device):
    """For tests about the GPU itself: one to use, while new tensors are still made on the CPU."""
    return device


@pytest.fixture(autouse=True)
def grad_mode_is_left_on():
    yield
    left_on = minitorch.is_grad_enabled()
    minitorch.set_grad_enabled(True)
    assert left_on
