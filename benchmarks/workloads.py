"""Whole training steps, written once for either library. Each takes the library, and returns the step."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

Step = Callable[[], Any]


def training(torch: Any, model: Any, optimizer: Any, inputs: Any, labels: Any, device: str) -> Step:
    model.to(device)
    inputs, labels, optimizer = inputs.to(device), labels.to(device), optimizer(model.parameters())

    def step() -> Any:
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimizer.step()
        return loss

    return step


def sgd(torch: Any, **options: Any) -> Any:
    return lambda parameters: torch.optim.SGD(parameters, lr=0.01, **options)


def scalar_chain(torch: Any, device: str, length: int) -> Step:
    w, b = (torch.tensor(value, device=device, requires_grad=True) for value in (0.9, 0.1))
    optimizer = torch.optim.SGD([w, b], lr=0.001)

    def step() -> Any:
        optimizer.zero_grad()
        x = torch.tensor(0.5, device=device)
        for _ in range(length):
            x = (w * x + b).tanh()
        loss = (x - 0.3) ** 2
        loss.backward()
        optimizer.step()
        return loss

    return step


def mlp(torch: Any, device: str, batch: int, widths: list[int], activation: str, optimizer: str) -> Step:
    nn = torch.nn
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), getattr(nn, activation)())]
    data = torch.randn(batch, widths[0]), torch.randint(widths[-1], (batch,))
    chosen = sgd(torch) if optimizer == "SGD" else getattr(torch.optim, optimizer)
    return training(torch, nn.Sequential(*layers[:-1]), chosen, *data, device)


def bare_mlp(torch: Any, device: str, batch: int, width: int) -> Step:
    """An MLP as a first lesson writes it, with no layers and no optimiser."""
    shapes, F = [(30, width), (width,), (width, 10), (10,)], torch.nn.functional
    w1, b1, w2, b2 = weights = [(0.1 * torch.randn(shape)).to(device).requires_grad_() for shape in shapes]
    x, labels = torch.randn(batch, 30).to(device), torch.randint(10, (batch,)).to(device)

    def step() -> Any:
        loss = F.nll_loss(F.log_softmax((x @ w1 + b1).relu() @ w2 + b2, dim=1), labels)
        loss.backward()
        with torch.no_grad():
            for weight in weights:
                weight -= 0.01 * weight.grad
                weight.grad = None
        return loss

    return step


def cnn(torch: Any, device: str, batch: int, side: int, channels: list[int], kernel: int) -> Step:
    nn, layers = torch.nn, []
    for before, after in pairwise(channels):
        layers += [
            nn.Conv2d(before, after, kernel, padding=kernel // 2),
            nn.BatchNorm2d(after),
            nn.ReLU(),
            nn.MaxPool2d(2),
        ]
    features = channels[-1] * (side >> len(channels) - 1) ** 2
    model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(features, 10))
    data = torch.randn(batch, channels[0], side, side), torch.randint(10, (batch,))
    return training(torch, model, sgd(torch, momentum=0.9), *data, device)


def rnn_loop(torch: Any, device: str, batch: int, steps: int, width: int) -> Step:
    nn = torch.nn

    class Loop(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.read, self.carry, self.answer = (
                nn.Linear(16, width),
                nn.Linear(width, width),
                nn.Linear(width, 10),
            )

        def forward(self, x: Any) -> Any:
            hidden = torch.zeros(batch, width, device=device)
            for t in range(steps):
                hidden = torch.tanh(self.read(x[:, t]) + self.carry(hidden))
            return self.answer(hidden)

    return training(
        torch, Loop(), torch.optim.Adam, torch.randn(batch, steps, 16), torch.randint(10, (batch,)), device
    )


def gpt(torch: Any, device: str, batch: int, context: int, width: int, depth: int) -> Step:
    nn, heads, vocabulary = torch.nn, 4, 65

    class Block(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.before_attention, self.before_mlp = nn.LayerNorm(width), nn.LayerNorm(width)
            self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
            self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

        def forward(self, x: Any) -> Any:
            parts = self.qkv(self.before_attention(x)).split(width, dim=2)
            q, k, v = (part.view(batch, context, heads, -1).transpose(1, 2) for part in parts)
            attended = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + self.mix(attended.transpose(1, 2).contiguous().view(batch, context, width))
            return x + self.mlp(self.before_mlp(x))

    class GPT(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.token, self.position = nn.Embedding(vocabulary, width), nn.Embedding(context, width)
            self.blocks = nn.Sequential(*(Block() for _ in range(depth)), nn.LayerNorm(width))
            self.head = nn.Linear(width, vocabulary)

        def forward(self, tokens: Any) -> Any:
            x = self.token(tokens) + self.position(torch.arange(context, device=device))
            return self.head(self.blocks(x)).view(-1, vocabulary)

    data = torch.randint(vocabulary, (batch, context)), torch.randint(vocabulary, (batch * context,))
    return training(torch, GPT(), torch.optim.AdamW, *data, device)


# For each workload, its function and its arguments at three sizes.
WORKLOADS: dict[str, tuple[Callable[..., Step], list[tuple[Any, ...]]]] = {
    "scalar chain": (scalar_chain, [(20,), (100,), (1000,)]),
    "toy MLP, 2-D points": (
        mlp,
        [(n, [2, w, w, 2], "Tanh", "Adam") for n, w in ((50, 8), (200, 16), (500, 32))],
    ),
    "small MLP, SGD": (mlp, [(n, [64, w, 10], "ReLU", "SGD") for n, w in ((16, 32), (64, 64), (128, 128))]),
    "MLP, 28×28 images": (
        mlp,
        [(n, [784, w, w // 2, 10], "ReLU", "Adam") for n, w in ((32, 128), (64, 256), (200, 300))],
    ),
    "wide MLP": (mlp, [(n, [w, w, w, 10], "ReLU", "SGD") for n, w in ((128, 512), (256, 1024), (300, 1500))]),
    "CNN": (cnn, [(16, 28, [1, 8, 16], 5), (64, 28, [1, 16, 32], 3), (48, 32, [3, 32, 64], 3)]),
    "RNN loop": (rnn_loop, [(8, 20, 32), (32, 50, 64), (64, 100, 128)]),
    "small GPT": (gpt, [(8, 32, 32, 2), (16, 64, 64, 3), (12, 128, 128, 4)]),
}
