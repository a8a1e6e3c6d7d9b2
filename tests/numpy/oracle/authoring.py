"""Draws the expressions of a program."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from typing import Protocol, TypeVar

from calls import Call, Called, CallPlan
from cases import Case, Unfit
from complex_forms import COMPLEX_OPERATIONS, complex_form
from elements import (
    COMPLEX64,
    COMPLEX128,
    DOUBLE,
    ELEMENTS,
    FLOAT,
    REALS,
    Element,
    Shape,
    promoted,
    result_of,
)
from elementwise import OPERATIONS, spelled
from expressions import (
    Axes,
    Buffer,
    Cast,
    Frame,
    Input,
    Memory,
    Multiplied,
    Named,
    Node,
    Part,
    Reduced,
    Scalar,
    View,
    applied,
)
from moves import MOVES, SHIFTS, SLICE, Move, Moved, Plan, widened, window
from products import PRODUCTS
from reductions import REDUCTIONS, Reduction

# Reductions and products take most of the time to compile.
MOST_HEAVY_NODES = 2


class Weighted(Protocol):
    @property
    def weight(self) -> float: ...


T = TypeVar("T")
Entry = TypeVar("Entry", bound=Weighted)


class ExpressionAuthor:
    def __init__(self, seed: int, number: int, is_complex: bool) -> None:
        self.random = Random(f"{seed} {number}")
        self.counter = itertools.count()
        self.frame = Frame(Case.shape)
        self.buffers: list[Buffer] = []
        self.heavy_nodes = 0
        self.is_complex = is_complex or self.chance(0.12)
        reals = [*REALS, FLOAT, FLOAT, FLOAT, FLOAT, DOUBLE]
        usual = self.random.choice([COMPLEX64, COMPLEX128] if self.is_complex else reals)
        self.elements = [usual] * 5 + self.random.sample(reals, 2)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, weights: dict[T, float]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def entry(self, table: Sequence[Entry]) -> Entry:
        return self.pick({each: each.weight for each in table})

    def name(self, letter: str) -> str:
        return f"{letter}{next(self.counter)}"

    def one_of(self, allowed: Sequence[Element]) -> Element:
        """One of the program's own types, which gains one if none will do."""
        if not set(allowed) & set(self.elements):
            self.elements.append(self.random.choice(allowed))
        return self.random.choice([each for each in self.elements if each in allowed])

    # Operands without operations.

    def scalar(self) -> Scalar:
        element = self.random.choice([ELEMENTS["int32"], FLOAT, DOUBLE])
        numbers: list[float] = [0.1, 0.5, 1.5, 2.0] if element.is_floating else [1, 2, 3, 7]
        return Scalar(replace(element, is_scalar=True), False, (), self.random.choice(numbers))

    def any_scalar(self) -> Scalar:
        if not self.is_complex or self.chance(0.6):
            return self.scalar()
        element = replace(self.random.choice([COMPLEX64, COMPLEX128]), is_scalar=True)
        return Scalar(element, False, (), self.random.choice([1j, 0.5 - 2j, -3 + 0.25j]))

    def array(self, frame: Frame, element: Element, full: bool) -> Memory:
        return Input(element, full, (), self.name("a"), frame)

    def view(self, frame: Frame, element: Element, full: bool) -> Memory:
        buffers = [each for each in self.buffers if each.element == element]
        if not buffers or self.chance(0.3):
            buffers = [Buffer(element, True, (), self.name("b"), frame)]
            self.buffers += buffers
        buffer = self.random.choice(buffers)
        buffer.views.append(View(element, full, (buffer,), self.name("v"), frame))
        return buffer.views[-1]

    def memory(self, frame: Frame, full: bool) -> Memory:
        known = [n for n in frame.names if isinstance(n, Memory) and n.is_full >= full]
        if known and self.chance(0.4):
            old = self.random.choice(known)
            if isinstance(old, View) or self.chance(0.6):
                return old
            return View(old.element, old.is_full, (old,), self.name("v"), frame)
        make = self.view if self.chance(0.65) else self.array
        made = make(frame, self.random.choice(self.elements), full or self.chance(0.5))
        frame.names.append(made)
        return made

    def leaf(self, frame: Frame, full: bool) -> Node:
        parts = [n for n in frame.names if isinstance(n, Part) and n.is_full >= full]
        return self.random.choice(parts) if parts and self.chance(0.4) else self.memory(frame, full)

    # Expressions. With `full` they have the frame's shape, and otherwise they broadcast to it.

    def expression(self, frame: Frame, depth: int, full: bool) -> Node:
        if depth <= 0:
            return self.leaf(frame, full)
        heavy = self.heavy_nodes < MOST_HEAVY_NODES
        forms: dict[Callable[[Frame, int, bool], Node], float] = {
            self.elementwise: 10,
            self.cast: 1,
            self.sharing: 3 * (depth > 1),
            self.moved: 4,
            self.two_slices: 0.7,
            self.stencil: 0.7,
            self.rows: 2 * heavy,
            self.reduced: 1.2 * heavy,
            self.product: 1.2 * heavy,
        }
        return self.pick(forms)(frame, depth, full)

    def combined(self, *operands: Node) -> Node:
        """An operation that takes these operands, in any order, and perhaps scalars."""
        table = COMPLEX_OPERATIONS if any(x.element.is_complex for x in operands) else OPERATIONS
        while True:
            operation = self.entry([each for each in table if each.arity >= len(operands)])
            missing = operation.arity - len(operands)
            if missing and self.chance(0.7):
                continue
            arguments = [*operands, *(self.any_scalar() for _ in range(missing))]
            self.random.shuffle(arguments)
            types = [each.element for each in arguments]
            numbers = types[operation.conditions :]
            # The promotion of three types depends on their order, which NumPy's does not.
            if len(set(numbers)) > 2 or any(t.is_scalar for t in types[: operation.conditions]):
                continue
            if not numbers or not all(each.is_scalar for each in numbers):
                with suppress(TypeError):
                    return applied(operation, *arguments)

    def elementwise(self, frame: Frame, depth: int, full: bool) -> Node:
        first = self.expression(frame, depth - 1, full)
        depths = (self.random.randrange(depth) for _ in range(self.pick({0: 5, 1: 8, 2: 1})))
        return self.combined(first, *(self.expression(frame, each, False) for each in depths))

    def cast(self, frame: Frame, depth: int, full: bool) -> Node:
        operand = self.expression(frame, depth - 1, full)
        element = self.random.choice(list(ELEMENTS.values()) if self.is_complex else REALS)
        return Cast(element, operand.is_full, (operand,))

    def acceptable(self, node: Node, entry: Reduction | Call) -> Node:
        if entry.takes_complex or not node.element.is_complex:
            return node
        name = self.random.choice(["real", "imag", "abs"])
        return applied(complex_form(f"ga::{name}({{}})"), node)

    def twin(self, node: Node) -> Node:
        """An expression of the same C++ type, on other memory."""
        if isinstance(node, Memory):
            make = self.view if isinstance(node, View) else self.array
            return make(node.frame, node.element, node.is_full)
        if isinstance(node, Named):
            return node
        return replace(node, arguments=tuple(map(self.twin, node.arguments)))

    def part(self, frame: Frame, body: Node) -> Node:
        frame.names.append(Part(body.element, body.is_full, (body,), self.name("p")))
        return frame.names[-1]

    def sharing(self, frame: Frame, depth: int, full: bool) -> Node:
        """Uses a part twice, or beside another of its type."""
        body = self.expression(frame, depth - 1, full)
        part = self.part(frame, body)
        other = self.part(frame, self.twin(body)) if self.chance(0.5) else part
        return self.combined(part, self.combined(other, self.leaf(frame, False)))

    def moved(self, frame: Frame, depth: int, full: bool, moves: list[Move] = MOVES) -> Node:
        move, name = self.entry(moves), self.name("m")

        def plan(case: Case) -> Plan:
            return case.once(name, lambda: move.plan(case, frame.shape(case)))

        def operand(k: int) -> Node:
            own = frame if move.keeps_shape else Frame(lambda case: plan(case).shapes[k])
            return self.expression(own, depth - 1 + self.chance(0.3), True)

        operands = tuple(map(operand, range(move.operands)))
        return Moved(
            promoted([each.element for each in operands]), True, operands, move, name, plan
        )

    def stencil(self, frame: Frame, depth: int, full: bool) -> Node:
        """Enough rolls and pads for a launch to peel their border off."""
        first, *others = (self.moved(frame, 1, True, SHIFTS) for _ in range(3))
        return self.combined(first, self.combined(*others))

    def two_slices(self, frame: Frame, depth: int, full: bool) -> Node:
        """Of one part. They are often equal."""
        key = object()

        def wider(case: Case) -> tuple[int, Shape]:
            return case.once(key, lambda: widened(case, frame.shape(case)))

        def plan(name: str, case: Case) -> Plan:
            return case.once(name, lambda: window(case, frame.shape(case), *wider(case)))

        own = Frame(lambda case: wider(case)[1])
        part = self.part(own, self.expression(own, depth - self.chance(0.5), True))
        names = self.name("m"), self.name("m")
        return self.combined(
            *(Moved(part.element, True, (part,), SLICE, n, partial(plan, n)) for n in names)
        )

    def axes_of(self, frame: Frame, single: bool) -> Axes:
        def draw(case: Case) -> Shape:
            rank = len(frame.shape(case))
            if single and rank == 0:
                raise Unfit
            if rank and case.chance(0.3):
                return (rank - 1,)
            count = 1 if single else min(rank, case.pick({0: 1, 1: 10, 2: 6, 3: 2, 4: 1}))
            return tuple(case.random.sample(range(rank), count))

        return Axes(self.name("k"), draw, single)

    def reduction(
        self, entry: Reduction, frame: Frame, depth: int, axes: Axes | None, keepdims: bool
    ) -> Reduced:
        self.heavy_nodes += 1
        operand = self.expression(frame, self.random.randrange(depth), True)
        return self.reduction_of(operand, entry, axes, keepdims)

    def reduction_of(
        self, operand: Node, entry: Reduction, axes: Axes | None, keepdims: bool
    ) -> Reduced:
        operand = self.acceptable(operand, entry)
        return Reduced(entry.result(operand.element), True, (operand,), entry, axes, keepdims)

    def rows(self, frame: Frame, depth: int, full: bool) -> Node:
        """A reduction that keeps its axes, and often meets its own operand again."""
        entry = self.entry(REDUCTIONS)
        if not frame.rows or entry.one_axis > frame.rows.is_single or self.chance(0.15):
            frame.rows = self.axes_of(frame, entry.one_axis)
        node = self.reduction(entry, frame, depth, frame.rows, True)
        node.is_full = entry.keeps_shape
        if node.is_full or (not full and self.chance(0.4)):
            return node
        if not isinstance(node.arguments[0], Named):
            node.arguments = (self.part(frame, node.arguments[0]),)
        return self.combined(
            node, node.arguments[0] if self.chance(0.7) else self.leaf(frame, True)
        )

    def reduced(self, frame: Frame, depth: int, full: bool) -> Node:
        """A reduction of an operand with more axes than the frame."""
        entry = self.entry([each for each in REDUCTIONS if not each.keeps_shape])

        def places(case: Case) -> Shape:
            count = 1 if entry.one_axis else case.pick({1: 3, 2: 1})
            return tuple(case.random.sample(range(len(frame.shape(case)) + count), count))

        def shape(case: Case) -> Shape:
            extents = list(frame.shape(case))
            for axis in sorted(axes.chosen(case)):
                extents.insert(axis, case.extent(tuple(extents)))
            return tuple(extents)

        axes = Axes(self.name("k"), places, entry.one_axis)
        return self.reduction(entry, Frame(shape), depth, axes, False)

    def product(self, frame: Frame, depth: int, full: bool) -> Node:
        self.heavy_nodes += 1
        entry, key = self.entry(PRODUCTS), object()

        def shapes(case: Case) -> tuple[Shape, Shape]:
            shape = frame.shape(case)
            length = case.once(
                (key, "depth"), lambda: case.extent(tuple(sorted(shape)[1:]) or shape)
            )
            return case.once(key, lambda: entry.factors(case.random, shape, length))

        frames = Frame(lambda case: shapes(case)[0]), Frame(lambda case: shapes(case)[1])
        factors = tuple(self.expression(each, int(self.chance(0.25)), True) for each in frames)
        common = promoted([each.element for each in factors])
        node: Node = Multiplied(result_of(entry.numpy, [common, common]), True, factors, entry)
        if self.chance(0.25):  # The scalar is folded.
            node = applied(spelled("({} * {})"), self.scalar(), node)
        if self.chance(0.4):  # A layer, which runs as one launch.
            bias = self.random.choice([self.array, self.view])(frame, common, False)
            node = applied(spelled("({} + {})"), node, bias)
            if self.chance(0.6) and not common.is_complex:
                node = applied(spelled(self.pick({"ga::relu({})": 2, "ga::gelu({})": 1})), node)
        return node

    def called(self, call: Call, frame: Frame) -> Node:
        self.heavy_nodes += MOST_HEAVY_NODES
        name = self.name("e")

        def plan(case: Case) -> CallPlan:
            return case.once(name, lambda: call.plan(case, frame.shape(case)))

        def operand(k: int) -> Node:
            own = Frame(lambda case: plan(case).shapes[k])
            allowed = call.elements.get(k, self.elements)
            if k in call.leaves:
                return call.leaves[k](self.one_of(allowed), self.name("a"), own)
            depth = int(self.chance(0.3))
            if k in call.elements and depth == 0:
                return self.view(own, self.one_of(allowed), True)
            node = self.acceptable(self.expression(own, depth, True), call)
            if k in call.elements and node.element not in allowed:
                return Cast(self.one_of(allowed), True, (node,))
            return node

        operands = [operand(k) for k in range(call.operands)]
        # The promotion of three types depends on their order, which NumPy's does not.
        if len({each.element for each in operands[:3]}) > 2:
            operands[2] = Cast(operands[0].element, True, (operands[2],))
        result = call.result([each.element for each in operands])
        return Called(result, True, tuple(operands), call, name, plan)
