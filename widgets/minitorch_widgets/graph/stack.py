"""Reading the call stack as an op runs: which line of the student's code, and inside which modules."""

from __future__ import annotations

import linecache
import re
import sys
from dataclasses import dataclass
from itertools import islice
from types import FrameType
from typing import NamedTuple

from minitorch.engine.node import Version
from minitorch.nn.module import Module
from minitorch.tensors import Tensor
from minitorch_widgets.base.names import is_ours, parts_of, student_frames

DETACHING = re.compile(r"\.(detach\(|data\b)")
CALLS_SEARCHED, LINES_SEARCHED = 4, 40


class Line(NamedTuple):
    """A line of source, and where it is."""

    where: str
    text: str

    @staticmethod
    def of(frame: FrameType, number: int | None = None) -> Line:
        """The line that a frame is running, or another of its lines."""
        code, number = frame.f_code, number or frame.f_lineno
        where = f"line {number}" if code.co_name == "<module>" else f"{code.co_qualname}, line {number}"
        return Line(where.rpartition("<locals>.")[2], linecache.getline(code.co_filename, number).strip())


@dataclass(eq=False)
class Call:
    """One call of one module."""

    path: str
    kind: str
    has_parameters: bool
    inputs: set[Version]


def variables_of(frame: FrameType) -> dict[int, tuple[str, object]]:
    """The variables that a frame's code mentions, by the id of their values."""
    code, local, shared = frame.f_code, frame.f_locals, frame.f_globals
    found = {}
    for name in reversed((*code.co_varnames, *code.co_cellvars, *code.co_names)):
        scope = local if name in local else shared
        if name in scope and name[0].isalpha():
            found[id(scope[name])] = name, scope[name]
    return found


def detaching_line(tensor: Tensor) -> Line | None:
    """The line, such as `h = h.detach()`, that last gave one of the student's variables this tensor."""
    for frame in islice(student_frames(), CALLS_SEARCHED):
        if variable := variables_of(frame).get(id(tensor)):
            assignment = re.compile(rf"(\w+, *)*{variable[0]}(, *\w+)* *=[^=]")
            numbers = range(frame.f_lineno - 1, frame.f_code.co_firstlineno - 1, -1)[:LINES_SEARCHED]
            above = (Line.of(frame, number) for number in numbers)
            if (line := next((each for each in above if assignment.match(each.text)), None)) is not None:
                return line if DETACHING.search(line.text) else None
    return None


class ModuleCalls:
    """Tells which modules are running. It reads the stack, so there are no hooks to leave behind."""

    def __init__(self) -> None:
        self.open: dict[FrameType, Call] = {}
        # The dotted path of each module, parameter and buffer of the model that was called last, by id.
        self.paths: dict[int, str] = {}

    def current(self) -> tuple[Call, ...]:
        """The calls in progress, outermost first."""
        frames = []
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            if frame.f_code is Module.__call__.__code__:
                frames.append(frame)
            frame = frame.f_back
        self.open = {
            frame: self.open.get(frame) or self.begin(frame, outermost=depth == 0)
            for depth, frame in enumerate(reversed(frames))
        }
        return tuple(self.open.values())

    def begin(self, frame: FrameType, outermost: bool) -> Call:
        module, args, kwargs = (frame.f_locals[name] for name in ("self", "args", "kwargs"))
        kind = type(module).__name__
        if outermost:
            caller = frame
            while is_ours(caller) and caller.f_back is not None:
                caller = caller.f_back
            name, _ = variables_of(caller).get(id(module), (kind, None))
            self.paths = {id(part): path for path, part in parts_of(name, module)}
        inputs = {arg._writes for arg in (*args, *kwargs.values()) if isinstance(arg, Tensor)}
        return Call(
            self.paths.get(id(module), kind), kind, next(module.parameters(), None) is not None, inputs
        )
