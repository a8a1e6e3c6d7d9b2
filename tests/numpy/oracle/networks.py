"""`ga::nn`, and the layers of few rows that a GPU runs as one launch."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from calls import Call, CallPlan
from cases import Case, Unfit
from elements import ELEMENTS, FLOATS, INTEGERS, Array, Element, Shape, converted, promoted
from elementwise import spelled
from expressions import Input
from moves import any_axis
from products import MATMUL, broadcast_from
from reductions import REDUCTIONS
from values import Value, bounded, exact, perhaps_stored, stored

MEAN = next(each for each in REDUCTIONS if each.name == "mean")
MOST_ELEMENTS = 50_000  # of an operand of attention
# Sides of weights that fill the kernel's tiles or leave some over, and one that it declines.
SIDES = [128, 128, 136, 192, 256, 264, 520, 130]


def of(source: str, *values: Value) -> Value:
    operation = spelled(source)
    return operation.apply(*operation.types([each.element for each in values]), values)


def row_means(x: Value) -> Value:
    return MEAN.apply(x.element, x, (x.expected.ndim - 1,))


def unit_rows(x: Value) -> Value:
    epsilon = exact(x.element, converted(np.array(1e-5), x.element.computed_as))
    mean_square = row_means(of("ga::square({})", x))
    return of("({} * {})", x, of("ga::rsqrt({})", of("({} + {})", mean_square, epsilon)))


def rms_norm(x: Value, gain: Value) -> Value:
    return of("({} * {})", unit_rows(x), gain)


def layer_norm(x: Value, gain: Value, bias: Value) -> Value:
    return of("({} + {})", rms_norm(of("({} - {})", x, row_means(x)), gain), bias)


def silu(x: Value) -> Value:
    return of("({} * {})", x, of("ga::sigmoid({})", x))


def for_rows(model: Callable[..., Value], case: Case, shape: Shape) -> CallPlan:
    any_axis(case, shape)
    others = (case.random.choice([shape[-1:], broadcast_from(case.random, shape)]) for _ in "ab")
    return CallPlan([shape, *others], lambda _, *values: model(*values))


def lazy_layer(model: Callable[..., Value], operands: int) -> Call:
    source = f"ga::nn::{model.__name__}({', '.join(['{}'] * operands)})"
    floats = dict.fromkeys(range(operands), FLOATS)
    return Call(source, "nn.hpp", partial(for_rows, model), promoted, operands, elements=floats)


def attended(is_causal: bool, result: Element, *given: Value) -> Value:
    """Nothing is asked of a head that uses an infinity or a NaN."""
    q, k, v = (stored(perhaps_stored(each), result) for each in given[:3])
    (*batch, queries, size), keys = q.expected.shape, k.expected.shape[-2]
    used, doubt = np.array(keys), np.array(0.0)
    if given[3:]:
        length = given[3].viewed(lambda x: x.reshape(x.shape + (1,) * min(3, q.expected.ndim)))
        used, doubt = np.clip(length.expected.astype(float), 0, keys), length.bound
    in_use = np.arange(keys)[:, None] < used
    later = np.arange(queries)[::-1, None] * is_causal
    seen = np.arange(keys) < used - later

    def for_each_head(x: Array) -> Array:
        repeated = np.repeat(x, batch[-1] // x.shape[-3], -3) if batch else x
        return np.where(in_use, repeated, 0)

    k, v = k.viewed(for_each_head), v.viewed(for_each_head)
    sizes = [np.abs(x.expected) for x in (q, k, v)]
    reaches = [np.abs(x.expected) + x.bound for x in (q, k, v)]
    for each in reaches:
        doubt = doubt + np.where(np.all(each < 1e4, (-2, -1), keepdims=True), 0, np.inf)

    epsilon, scale = result.computed_as.epsilon, 1 / math.sqrt(size)
    scores = np.where(seen, q.expected @ k.expected.mT * scale, -np.inf)
    most = reaches[0] @ reaches[1].mT * (1 + 4 * (size + 8) * epsilon)
    shift = np.max((most - sizes[0] @ sizes[1].mT) * seen * scale, -1, keepdims=True, initial=0)
    weights = np.where(seen, np.exp(scores - np.max(scores, -1, keepdims=True, initial=-np.inf)), 0)
    weights /= np.maximum(weights.sum(-1, keepdims=True), 1)
    # Tensor cores round the weights to the result's type, and a GPU flushes the least to 0.
    relative = np.expm1(2 * shift) + 4 * (keys + 8) * epsilon + 2 * result.epsilon
    least = max(result.tiny * result.epsilon, 4 * result.computed_as.tiny)
    underflow = least * (seen @ reaches[2])
    bound = weights @ v.bound + relative * (weights @ reaches[2]) + underflow
    return bounded(result, weights @ v.expected, bound + doubt)


def query_shape(case: Case) -> Shape:
    choice = case.random.choice
    heads = choice([(), (1,), (2,), (4,), (2, 3), (3, 2), (1, 6), (2, 2, 2), (0, 2)])
    queries = choice([0, 1, 1, 1, 2, 8, 9, 17, 33, 64, 65, 130])
    return (*heads, queries, choice([1, 3, 8, 8, 16, 24, 40, 64, 64, 72, 128, 256]))


def for_attention(case: Case, shape: Shape) -> CallPlan:
    keys = case.random.choice([shape[-2], 0, 1, 7, 16, 33, 64, 65, 129, 300, 1100])
    heads: Shape = ()
    if len(shape) > 2:
        groups = [n for n in range(1, shape[-3] + 1) if shape[-3] % n == 0]
        heads = (*broadcast_from(case.random, shape[:-3]), case.random.choice(groups))
    cache, is_causal = (*heads, keys, shape[-1]), case.chance(0.5)
    if max(math.prod(shape), math.prod(cache)) > MOST_ELEMENTS:
        raise Unfit
    lengths = case.random.choice([(), shape[:-3]])
    return CallPlan(
        [shape, cache, cache, lengths], partial(attended, is_causal), {"a": [is_causal]}
    )


def attention(operands: int) -> Call:
    return Call(
        f"ga::nn::attention({'{}, ' * operands}{{{{.causal = {{a}}[0] != 0}}}})",
        "nn.hpp",
        for_attention,
        lambda types: promoted(types[:3]),
        operands,
        shape=query_shape,
        elements={0: FLOATS, 1: FLOATS, 2: FLOATS, 3: INTEGERS},
        weight=2,
    )


def decoded(has_norm: bool, is_transposed: bool, result: Element, *given: Value) -> Value:
    x, weights, addend = given
    if is_transposed:
        weights = weights.viewed(np.transpose)
    rows = unit_rows(x) if has_norm else x
    product = MATMUL.apply(promoted([x.element, weights.element]), rows, weights)
    return of("({} + {})", of("ga::relu({})", product), addend)


def few_rows(has_norm: bool, is_transposed: bool) -> Call:
    def shape(case: Case) -> Shape:
        rows = case.random.choice([(), (1,), (1,), (2,), (3,), (4,), (5,), (8,), (2, 1), (9,)])
        return (*rows, case.random.choice(SIDES[:-2]))

    def plan(case: Case, result: Shape) -> CallPlan:
        depth = case.random.choice(SIDES)
        weights = (result[-1], depth) if is_transposed else (depth, result[-1])
        shapes = [(*result[:-1], depth), weights, broadcast_from(case.random, result)]
        return CallPlan(shapes, partial(decoded, has_norm, is_transposed))

    rows = "ga::nn::rms_norm({0}, 1)" if has_norm else "{0}"
    return Call(
        f"(ga::relu(ga::matmul({rows}, {{1}}{'.T()' * is_transposed})) + {{2}})",
        "nn.hpp",
        plan,
        lambda types: promoted([promoted(types[:2]), types[2]]),
        3,
        shape=shape,
        elements={0: FLOATS, 1: [*FLOATS, ELEMENTS["int8"]], 2: FLOATS},
        # A drawn view is seldom aligned, as the kernel for few rows needs it to be.
        leaves={0: Input.full, 1: Input.full},
    )


NETWORKS = [
    lazy_layer(layer_norm, 3),
    lazy_layer(rms_norm, 2),
    lazy_layer(silu, 1),
    attention(3),
    attention(4),
    *(
        few_rows(has_norm, is_transposed)
        for has_norm in (False, True)
        for is_transposed in (False, True)
    ),
]
