"""JAX, with each workload compiled as one loop."""

from collections.abc import Callable
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from timing import best_time
from workloads import AMPLITUDE, DT, FRAMES, LEARNING_RATE, NARROW, PARTICLES, SAVE_EVERY, TRAIN_STEPS, Network

type Function = Callable[[Array], Array]
type Layers = list[tuple[Array, Array]]
type Batch = tuple[Array, ...]
type Carry = tuple[Layers, optax.OptState]


def sde(well: bool) -> float:
    """Simulate all particles as one vector."""

    def step(x: Array, noise: Array) -> tuple[Array, None]:
        return x + (x - x**3 if well else 1.0) * DT + AMPLITUDE * noise, None

    def frame(x: Array, key: Array) -> tuple[Array, Array]:
        x, _ = jax.lax.scan(step, x, jax.random.normal(key, (SAVE_EVERY, PARTICLES)), unroll=True)
        return x, x

    keys = jax.random.split(jax.random.key(0), FRAMES)
    run = jax.jit(lambda: jax.lax.scan(frame, jnp.zeros(PARTICLES), keys)[1])
    return best_time(lambda: run().block_until_ready())


def _adam(network: Network, activation: Function, loss: Callable[[Function, Batch], Array], batches: Batch) -> float:
    rng = np.random.default_rng(0)
    start = [(jnp.asarray(rng.normal(0, a**-0.5, (a, b))), jnp.zeros(b)) for a, b in pairwise(network.widths)]
    adam = optax.adam(LEARNING_RATE)

    def net(layers: Layers, x: Array) -> Array:
        for w, b in layers[:-1]:
            x = activation(x @ w + b)
        return x @ layers[-1][0] + layers[-1][1]

    def step(carry: Carry, batch: Batch) -> tuple[Carry, None]:
        layers, state = carry
        gradients = jax.grad(lambda p: loss(lambda x: net(p, x), batch))(layers)
        updates, state = adam.update(gradients, state)
        return (optax.apply_updates(layers, updates), state), None

    run = jax.jit(lambda layers, batches: jax.lax.scan(step, (layers, adam.init(layers)), batches)[0][0])
    return best_time(lambda: jax.block_until_ready(run(start, batches)))


def train(network: Network) -> float:
    """Train on the mean squared error."""
    rng = np.random.default_rng(1)
    shapes = [(TRAIN_STEPS, network.batch, network.widths[end]) for end in (0, -1)]
    batches = tuple(jnp.asarray(rng.standard_normal(shape, np.float32)) for shape in shapes)
    return _adam(network, jax.nn.gelu, lambda net, xy: ((net(xy[0]) - xy[1]) ** 2).mean(), batches)


def residual() -> float:
    """Train on (u_t + u_x - u_xx)²."""

    def loss(net: Function, batch: Batch) -> Array:
        (points,) = batch
        along_x, along_t = (jnp.broadcast_to(e, points.shape) for e in jnp.eye(2))
        u_t: Array = jax.jvp(net, (points,), (along_t,))[1]
        u_x, u_xx = jax.jvp(lambda p: jax.jvp(net, (p,), (along_x,))[1], (points,), (along_x,))
        return jnp.mean((u_t + u_x - u_xx) ** 2)

    points = np.random.default_rng(1).random((TRAIN_STEPS, NARROW.batch, 2), np.float32)
    return _adam(NARROW, jnp.tanh, loss, (jnp.asarray(points),))
