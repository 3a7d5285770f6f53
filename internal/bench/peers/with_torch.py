"""PyTorch."""

from collections.abc import Callable
from itertools import pairwise

import torch

from timing import best_time
from workloads import LEARNING_RATE, NARROW, TRAIN_STEPS, Network


def _model(network: Network, activation: Callable[[], torch.nn.Module]) -> tuple[torch.nn.Module, torch.optim.Adam]:
    layers = [m for a, b in pairwise(network.widths) for m in (torch.nn.Linear(a, b), activation())]
    net = torch.nn.Sequential(*layers[:-1])
    return net, torch.optim.Adam(net.parameters(), LEARNING_RATE, fused=True)


def train(network: Network) -> float:
    """Train on the mean squared error."""
    net, adam = _model(network, torch.nn.GELU)
    xs, ys = (torch.randn(TRAIN_STEPS, network.batch, network.widths[end]) for end in (0, -1))

    def run() -> None:
        for x, y in zip(xs, ys, strict=True):
            adam.zero_grad()
            torch.autograd.backward(torch.nn.functional.mse_loss(net(x), y))
            adam.step()

    return best_time(run)


def residual() -> float:
    """Train on (u_t + u_x - u_xx)²."""
    net, adam = _model(NARROW, torch.nn.Tanh)
    batches = torch.rand(TRAIN_STEPS, NARROW.batch, 2)

    def run() -> None:
        for batch in batches:
            points = batch.clone().requires_grad_()
            adam.zero_grad()
            first = torch.autograd.grad(net(points).sum(), points, create_graph=True)[0]
            u_xx = torch.autograd.grad(first[:, 0].sum(), points, create_graph=True)[0][:, 0]
            torch.autograd.backward(((first[:, 1] + first[:, 0] - u_xx) ** 2).mean())
            adam.step()

    return best_time(run)
