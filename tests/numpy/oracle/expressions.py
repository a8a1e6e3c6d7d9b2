"""The nodes of a program's expressions. Each has C++ source, and a value in each case."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import layouts
import numpy as np
from cases import Case, Unfit
from complex_forms import complex_form
from elements import Element, Shape, converted
from elementwise import Operation
from products import Product, broadcast_from
from reductions import Reduction
from values import Value, exact, stored


@dataclass(eq=False)
class Frame:
    """A shape that some nodes share, and the named ones among them."""

    draw: Callable[[Case], Shape]
    names: list["Node"] = field(default_factory=list)
    rows: "Axes | None" = None  # Reductions fuse only if they have the same axes.

    def shape(self, case: Case) -> Shape:
        return case.once(self, lambda: self.draw(case))


@dataclass(eq=False)
class Axes:
    name: str
    draw: Callable[[Case], Shape]
    is_single: bool

    def source(self) -> str:
        return f'c.{"number" if self.is_single else "axes"}("{self.name}")'

    def chosen(self, case: Case) -> Shape:
        return case.once(self, lambda: self.draw(case))

    def given(self, case: Case, rank: int) -> Shape:
        """Also tells the program, counting some of them from the end."""
        axes = self.chosen(case)
        case.numbers.setdefault(self.name, [axis - rank * case.chance(0.5) for axis in axes])
        return axes


@dataclass(eq=False)
class Node:
    element: Element
    is_full: bool  # Whether it has its frame's shape, or only broadcasts to that.
    arguments: tuple["Node", ...]

    def source(self) -> str:
        raise NotImplementedError

    def value(self, case: Case) -> Value:
        raise NotImplementedError

    def declaration(self) -> list[str]:
        return []

    def headers(self) -> list[str]:
        """Those that harness.hpp leaves out."""
        return []

    def is_view(self) -> bool:
        return False

    def walk(self) -> Iterator["Node"]:
        """Each node comes after those that it needs."""
        for argument in self.arguments:
            yield from argument.walk()
        yield self


@dataclass(eq=False)
class Scalar(Node):
    number: complex

    def source(self) -> str:
        if self.element.is_complex:
            return f"{self.element.source}({self.number.real}, {self.number.imag})"
        return f"{self.number}{'F' if self.element.name == 'float32' else ''}"

    def value(self, case: Case) -> Value:
        return exact(self.element, converted(np.array(self.number), self.element))


@dataclass(eq=False)
class Named(Node):
    name: str

    def source(self) -> str:
        return self.name


@dataclass(eq=False)
class Memory(Named):
    """Its value is the model's memory, so writing to that changes what later statements see."""

    frame: Frame

    @property
    def owner(self) -> "Memory":
        return self

    def shape(self, case: Case) -> Shape:
        shape = self.frame.shape(case)
        return shape if self.is_full else broadcast_from(case.random, shape)


@dataclass(eq=False)
class Input(Memory):
    @classmethod
    def full(cls, element: Element, name: str, frame: Frame) -> Node:
        return cls(element, True, (), name, frame)

    def declaration(self) -> list[str]:
        return [f'auto {self.name} = c.input<{self.element.source}>("{self.name}");']

    def value(self, case: Case) -> Value:
        return case.once(self, lambda: self.draw(case))

    def draw(self, case: Case) -> Value:
        return case.input(self.name, self.element, self.shape(case))


@dataclass(eq=False)
class Buffer(Input):
    """A flat array that is long enough for its views, which may therefore overlap."""

    views: list["View"] = field(default_factory=list)

    def shape(self, case: Case) -> Shape:
        return (max(layouts.reach(view.steps(case)) for view in self.views) + 1,)


@dataclass(eq=False)
class Result(Memory):
    """An array that a statement makes."""

    def value(self, case: Case) -> Value:
        made: Value = case.drawn[self]
        return made


@dataclass(eq=False)
class View(Memory):
    @property
    def owner(self) -> Memory:
        assert isinstance(self.arguments[0], Memory)
        return self.arguments[0]

    def declaration(self) -> list[str]:
        return [f'auto {self.name} = c.view("{self.name}", {self.owner.name});']

    def is_view(self) -> bool:
        return True

    def steps(self, case: Case) -> layouts.Steps:
        return case.once(self, lambda: self.draw(case))

    def draw(self, case: Case) -> layouts.Steps:
        if not isinstance(self.owner, Buffer):
            return layouts.mirrored(case, self.owner.value(case).expected.shape)
        first = self.owner.views[0]
        if first is not self and first.frame is self.frame and first.is_full and case.chance(0.5):
            mirror = layouts.mirrored(case, self.frame.shape(case)) if case.chance(0.3) else []
            return layouts.moved(case, first.steps(case)) + mirror
        return layouts.carved(case, self.shape(case))

    def value(self, case: Case) -> Value:
        steps = self.steps(case)
        case.numbers[self.name] = layouts.as_numbers(steps)
        return self.owner.value(case).viewed(lambda x: layouts.follow(steps, x))


@dataclass(eq=False)
class Part(Named):
    """An expression with a name. Like the library's, it reads its operands at each use."""

    def declaration(self) -> list[str]:
        return [
            f"auto {self.name} = {self.arguments[0].source()};",
            f'c.expect_type<{self.element.source}>("{self.name}", {self.name});',
        ]

    def is_view(self) -> bool:
        return self.arguments[0].is_view()

    def value(self, case: Case) -> Value:
        return self.arguments[0].value(case)


@dataclass(eq=False)
class Cast(Node):
    def source(self) -> str:
        return f"ga::astype<{self.element.source}>({self.arguments[0].source()})"

    def value(self, case: Case) -> Value:
        return stored(self.arguments[0].value(case), self.element)


@dataclass(eq=False)
class Applied(Node):
    operation: Operation
    types: list[Element]

    def source(self) -> str:
        return self.operation.source.format(*(each.source() for each in self.arguments))

    def is_view(self) -> bool:
        first = self.arguments[0]
        return self.operation.views and (isinstance(first, Memory) or first.is_view())

    def value(self, case: Case) -> Value:
        values = [each.value(case) for each in self.arguments]
        return self.operation.apply(self.element, self.types, values)


def applied(operation: Operation, *arguments: Node) -> Applied:
    """Raises TypeError if the operation does not take these types."""
    if any(each.element.is_complex for each in arguments):
        operation = complex_form(operation.source)
    result, types = operation.types([each.element for each in arguments])
    return Applied(result, any(each.is_full for each in arguments), arguments, operation, types)


@dataclass(eq=False)
class Reduced(Node):
    reduction: Reduction
    axes: Axes | None  # None is all of them.
    keepdims: bool

    def source(self) -> str:
        axes = f", {self.axes.source()}" if self.axes else ""
        keepdims = ", ga::keepdims" if self.keepdims and not self.reduction.keeps_shape else ""
        rest = axes + self.reduction.options + keepdims
        return f"ga::{self.reduction.name}({self.arguments[0].source()}{rest})"

    def value(self, case: Case) -> Value:
        operand = self.arguments[0].value(case)
        shape = operand.expected.shape
        axes = self.axes.given(case, len(shape)) if self.axes else tuple(range(len(shape)))
        if self.reduction.needs_elements and any(shape[axis] == 0 for axis in axes):
            raise Unfit
        value = self.reduction.apply(self.element, operand, axes)
        return value if self.keepdims else value.viewed(lambda x: x.squeeze(axes))


@dataclass(eq=False)
class Multiplied(Node):
    product: Product

    def source(self) -> str:
        return f"ga::{self.product.name}({', '.join(each.source() for each in self.arguments)})"

    def value(self, case: Case) -> Value:
        return self.product.apply(self.element, *(each.value(case) for each in self.arguments))
