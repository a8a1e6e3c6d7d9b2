"""Draws whole programs. A program fixes types and operations, and leaves the rest to its cases."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from authoring import ExpressionAuthor
from bins import BINS, AddAt
from cases import Case, Unfit
from contractions import CONTRACTIONS
from elements import BOOL, ELEMENTS, INTEGERS, Shape
from elementwise import spelled
from expressions import (
    Axes,
    Cast,
    Frame,
    Memory,
    Node,
    Result,
    Scalar,
    applied,
)
from lines import ALONG_LINES
from moves import Indices
from networks import NETWORKS
from recurrences import RECURRENCES
from reductions import REDUCTIONS
from signals import SIGNALS
from solvers import SOLVERS
from sparse_products import SPARSE_PRODUCTS
from statements import Block, Definition, Graph, OnStream, Statement, Write
from subscripts import PLAIN, RULES, Item, Mask, Subscripted, WriteThrough, axes_of, key_of
from transforms import TRANSFORMS

UPDATES = [spelled(f"({{}} {sign} {{}})") for sign in "+ - * / % & | ^ << >>".split()]
SUMMARIES = [each for each in REDUCTIONS if not each.keeps_shape]
CALLS = {
    "lines": ALONG_LINES,
    "contractions": CONTRACTIONS,
    "transforms": TRANSFORMS,
    "sparse": SPARSE_PRODUCTS,
    "solvers": SOLVERS,
    "signals": SIGNALS,
    "bins": BINS,
    "recurrences": RECURRENCES,
    "networks": NETWORKS,
}
FOCUSES = ["complex", "add_at", *CALLS]


def fitted(node: Node, target: Memory) -> Node:
    fits = node.element.kind <= target.element.kind
    return node if fits else Cast(target.element, node.is_full, (node,))


def without(axes: Shape, shape: Shape) -> Shape:
    return tuple(extent for axis, extent in enumerate(shape) if axis not in axes)


@dataclass
class Program:
    seed: int
    number: int
    statements: list[Statement]

    def outputs(self) -> list[Memory]:
        return list(dict.fromkeys(each.owner for s in self.statements for each in s.targets))

    def headers(self) -> set[str]:
        nodes = (node for each in self.statements for side in each.sides for node in side.walk())
        return {header for node in nodes for header in node.headers()}

    def source(self) -> str:
        lines: list[str] = []
        declared: set[Node] = set()
        for statement in self.statements:
            for root in (*statement.targets, *statement.sides):
                for node in root.walk():
                    lines += [] if node in declared else node.declaration()
                    declared.add(node)
            lines += statement.lines()
        lines += [f'c.output("{each.name}", {each.name});' for each in self.outputs()]
        body = "".join(f"  {line}\n" for line in lines)
        return f"void program_{self.number}(oracle::cases& c) {{\n{body}}}\n"

    def run(self, number: int) -> Case:
        for attempt in itertools.count():
            with suppress(Unfit):
                case = Case(f"{self.seed} {self.number} {number} {attempt}")
                for statement in self.statements:
                    statement.run(case)
                break
        return case


class Author(ExpressionAuthor):
    def __init__(self, seed: int, number: int, focus: str | None) -> None:
        super().__init__(seed, number, focus == "complex")
        if focus in CALLS:
            statements = [self.calling(focus)]
        else:
            statements = [self.add_at()] if focus == "add_at" else self.statements()
        self.program = Program(seed, number, statements)

    def any_side(self, full: bool) -> Node:
        return self.expression(self.frame, self.pick({0: 1, 1: 4, 2: 5}), full)

    def side(self, target: Memory, full: bool) -> Node:
        return fitted(self.any_side(full), target)

    def assignment(self) -> Statement:
        target = self.memory(self.frame, True)
        # An array would take another shape from `=`, and a named view refuses a view.
        side = self.side(target, full=self.chance(0.5))
        form = "{} = {};" if side.is_full and not side.is_view() else "{}.assign({});"
        return Write([target], [side], form.format(target.name, side.source()))

    def update(self) -> Statement:
        target = self.memory(self.frame, True)
        side = self.scalar() if self.chance(0.1) else self.side(target, False)
        for operation in (self.entry(UPDATES) for _ in range(20)):
            with suppress(TypeError):
                node = applied(operation, target, side)
                if node.element.kind <= target.element.kind:
                    sign = operation.source.split()[1]
                    return Write([target], [node], f"{target.name} {sign}= {side.source()};")
        return self.assignment()

    def tie(self) -> Statement:
        return self.tied(self.frame, lambda: self.any_side(False))

    def tied(self, frame: Frame, draw_side: Callable[[], Node]) -> Statement:
        drawn = [self.memory(frame, True) for _ in range(self.pick({2: 4, 3: 1}))]
        targets = list({each.owner: each for each in drawn}.values())  # They may not overlap.
        sides = [fitted(draw_side(), each) for each in targets]
        left, right = (", ".join(each.source() for each in nodes) for nodes in (targets, sides))
        return Write(targets, sides, f"ga::tie({left}).assign({right});")

    def write(self) -> Statement:
        return self.pick({self.assignment: 3, self.update: 3, self.tie: 2})()

    def definition(self) -> Statement:
        node = self.expression(self.frame, self.pick({1: 1, 2: 4, 3: 2}), self.chance(0.8))
        result = Result(node.element, node.is_full, (), self.name("r"), self.frame)
        self.frame.names.append(result)
        return Definition([result], [node])

    def summary(self) -> Statement:
        """A reduction of the program's own shape. Its result has another, so it is not reused."""
        entry = self.entry(SUMMARIES)
        axes = self.axes_of(self.frame, entry.one_axis) if self.chance(0.8) else None
        node = self.reduction(entry, self.frame, 3, axes, self.chance(0.25))
        return self.apart(node)

    def apart(self, node: Node) -> Statement:
        return Definition([Result(node.element, False, (), self.name("r"), self.frame)], [node])

    def together(self) -> Statement:
        """Reductions that can share a pass."""
        axes = self.axes_of(self.frame, self.chance(0.5))
        common = self.leaf(self.frame, True)

        def member() -> Node:
            entry = self.entry([each for each in SUMMARIES if each.one_axis <= axes.is_single])
            operand = (
                common if self.chance(0.6) else self.combined(common, self.leaf(self.frame, False))
            )
            return self.reduction_of(operand, entry, axes, False)

        if self.chance(0.4):
            return self.apart(self.combined(member(), member()))
        return self.tied(
            Frame(lambda case: without(axes.chosen(case), self.frame.shape(case))), member
        )

    def pairs(self) -> Statement:
        """A reduction of two operands that each lack one of the other's axes."""
        key = object()

        def order(case: Case) -> list[int]:
            """The first two axes form the pairs, and a reduction inside takes the third."""
            rank = case.once((key, "rank"), lambda: case.pick({3: 3, 4: 1}))
            return case.once(key, lambda: case.random.sample(range(rank), rank))

        def shape(case: Case) -> Shape:
            choices = [[7, 8, 9, 17, 33], [8, 12, 16, 65, 130], [1, 2, 3, 3, 9, 33], [1, 2, 3]]
            extents = dict(zip(order(case), map(case.random.choice, choices), strict=False))
            return tuple(extents[axis] for axis in sorted(extents))

        def side(lacking: int, case: Case) -> Shape:
            return tuple(
                1 if axis == order(case)[lacking] else n for axis, n in enumerate(frame.shape(case))
            )

        frame = outer = Frame(shape)
        sides = (Frame(partial(side, k)) for k in self.random.sample(range(2), 2))
        node = self.combined(*(self.memory(each, True) for each in sides))
        if self.chance(0.6):
            entry, keeps = self.entry(SUMMARIES), self.chance(0.5)
            axes = Axes(self.name("k"), lambda case: (order(case)[2],), True)
            part = self.part(frame, node) if keeps else node
            node = self.reduction_of(part, entry, axes, keeps)
            node = self.combined(node, part) if keeps else node
            outer = (
                frame
                if keeps
                else Frame(lambda case: without(axes.chosen(case), frame.shape(case)))
            )
        entry = self.entry(SUMMARIES)
        over = self.axes_of(outer, entry.one_axis)
        return self.apart(self.reduction_of(node, entry, over, self.chance(0.2)))

    def subscripted(self, source: Node) -> tuple[Subscripted, Frame]:
        """Some elements of an operand of the program's shape, and the frame of their own."""
        items = [
            Item(self.random.choice(list(PLAIN))) for _ in range(self.pick({0: 3, 1: 4, 2: 2}))
        ]
        items = list({item.source: item for item in items}.values())
        joint = Frame(
            lambda case: tuple(
                case.random.choices(
                    [0, 1, 2, 3, 9, 40], [1, 5, 9, 9, 9, 2], k=case.pick({0: 1, 1: 6, 2: 3})
                )
            )
        )

        def axes(item: Item, case: Case) -> Shape:
            return axes_of(case, items, self.frame.shape(case))[items.index(item)]

        def array_item() -> Item:
            item = Item("{}")
            if self.chance(0.3):
                item.array = Mask(BOOL, True, (), self.name("i"), Frame(partial(axes, item)))
            else:
                item.source = self.pick(dict(zip(RULES, (4, 1, 1), strict=True)))
                item.array = Indices(
                    self.random.choice(INTEGERS),
                    self.chance(0.6),
                    (),
                    self.name("i"),
                    joint,
                    lambda case: axes(item, case)[0],
                    1 if item.source == "{}" else 3,
                )
            return item

        def key(case: Case) -> tuple[Any, ...]:
            return key_of(case, items, self.frame.shape(case))

        items += [array_item() for _ in range(self.pick({1: 3, 2: 2}))]
        self.random.shuffle(items)
        arrays = (item.array for item in items if item.array)
        own = Frame(lambda case: np.shape(np.broadcast_to(0, self.frame.shape(case))[key(case)]))
        return Subscripted(source.element, True, (source, *arrays), items, key), own

    def picking(self) -> Statement:
        picked, own = self.subscripted(self.expression(self.frame, self.pick({0: 3, 1: 1}), True))
        node = self.combined(picked, self.leaf(own, False)) if self.chance(0.6) else picked
        return Definition([Result(node.element, True, (), self.name("r"), own)], [node])

    def write_through(self) -> Statement:
        """The values often lie in the memory that they are written to."""
        target = self.memory(self.frame, True)
        picked, own = self.subscripted(target)
        side = (
            self.view(own, target.element, False)
            if self.chance(0.6)
            else self.expression(own, 1, False)
        )
        if self.chance(0.25):
            side = Scalar(replace(ELEMENTS["int32"], is_scalar=True), False, (), 1)
        elif side.element.kind > target.element.kind:
            side = Cast(target.element, side.is_full, (side,))
        sign, new = "", side
        with suppress(TypeError):
            operation = self.entry(UPDATES)
            if (
                node := applied(operation, picked, side)
            ).element.kind <= target.element.kind and self.chance(0.6):
                sign, new = operation.source.split()[1], node
        return WriteThrough([target], [picked, new], f"{picked.source()} {sign}= {side.source()};")

    def add_at(self) -> Statement:
        target = self.memory(self.frame, True)

        def length(case: Case) -> int:
            shape = self.frame.shape(case)
            return shape[0] if shape else 0

        def places(case: Case) -> Shape:
            count = case.extent(self.frame.shape(case)[1:])
            return case.random.choice([(), (count,), (count,), (count,), (2, count)])

        joint = Frame(places)
        indices = Indices(self.random.choice(INTEGERS), True, (), self.name("i"), joint, length)
        own = Frame(lambda case: joint.shape(case) + self.frame.shape(case)[1:])
        values = fitted(self.expression(own, self.pick({0: 2, 1: 1}), self.chance(0.7)), target)
        source = f"ga::add_at({target.name}, {indices.name}, {values.source()});"
        return self.anywhere(AddAt([target], [indices, values], source), waits=False)

    def block(self, kind: type[Block], letter: str, body: list[Statement]) -> Statement:
        targets = [each for statement in body for each in statement.targets]
        sides = [each for statement in body for each in statement.sides]
        return kind(targets, sides, self.name(letter), body)

    def on_stream(self) -> Statement:
        return self.block(OnStream, "s", [self.write()])

    def graph(self) -> Statement:
        return self.block(Graph, "g", [self.write() for _ in range(self.pick({1: 2, 2: 1}))])

    def anywhere(self, write: Statement, waits: bool) -> Statement:
        if self.chance(0.4):
            return write
        if waits or self.chance(0.5):
            return self.block(OnStream, "s", [write])
        return self.block(Graph, "g", [write])

    def calling(self, family: str | None = None) -> Statement:
        """Later statements may read the result, or it goes where the operands may lie."""
        call = self.entry(CALLS[family or self.random.choice(list(CALLS))])
        frame = Frame(call.shape) if call.shape else self.frame
        node = self.called(call, frame)
        if self.chance(0.5):
            result = Result(node.element, True, (), self.name("r"), frame)
            frame.names.append(result)
            return Definition([result], [node])
        target = self.view(frame, node.element, True)
        write = Write([target], [node], f"{target.name}.assign({node.source()});")
        return self.anywhere(write, call.waits)

    def statements(self) -> list[Statement]:
        kinds = {self.definition: 4, self.write: 4, self.summary: 1.5}
        kinds |= {self.on_stream: 2, self.graph: 1.2, self.calling: 4, self.add_at: 0.6}
        kinds |= {self.picking: 1.5, self.write_through: 2, self.together: 1, self.pairs: 1}
        return [self.pick(kinds)() for _ in range(self.pick({2: 3, 3: 1}))]
