"""From kernels to LLVM's instructions.

Kernels use a small part of Python: numbers, vectors, the fields of parts, `if`, `while`, `for` over
a range, and calls. Whole numbers have 64 bits, and a variable keeps the type of its first value.
Numba would take five times as long over this, and every new user waits for it.
"""

import ast
import builtins
import inspect
from collections.abc import Callable
from functools import reduce
from types import ModuleType
from typing import Any

from llvmlite import ir

from crossword_cp.engine.jit.instructions import INT, REAL, Builder, Field
from crossword_cp.engine.jit.kernels import KERNELS
from crossword_cp.engine.jit.parts import KINDS


def translate(module: Any, kernel: Callable[..., Any]) -> Any:
    """Adds the kernel to the module, with those that it calls."""
    kernel = inspect.unwrap(kernel)
    name = f"{kernel.__module__}.{kernel.__name__}"
    return module.globals.get(name) or _Translator(module, name, kernel).function


class _Translator:
    def __init__(self, module: Any, name: str, kernel: Callable[..., Any]) -> None:
        *parameters, (_, result) = kernel.__annotations__.items()
        types = {"int": INT, "bool": INT, "None": INT, "float": REAL}
        taken = [types.get(kind, INT.as_pointer()) for _, kind in parameters]
        self.function = ir.Function(module, ir.FunctionType(types[result], taken), name)
        self.function.linkage = "internal"
        if KERNELS[kernel]:
            self.function.attributes.add("alwaysinline")
        self.build, self.globals = Builder(self.function), vars(builtins) | kernel.__globals__
        self.locals: dict[str, Any] = {}
        self.loops: list[tuple[Any, Any]] = []  # where `continue` and `break` go
        for (parameter, kind), value in zip(parameters, self.function.args, strict=True):
            if kind not in types:  # so that reading a field may be moved out of a loop
                value.attributes.dereferenceable = 8 * getattr(KINDS[kind], "table_size", 2)
            self.assign(ast.Name(parameter), value if kind in types else Field(KINDS[kind], value))
        [definition] = ast.parse(inspect.getsource(kernel)).body
        assert isinstance(definition, ast.FunctionDef)
        self.run([*definition.body, ast.Return(ast.Constant(0))])
        self.build.unreachable()

    def run(self, statements: list[ast.stmt]) -> None:
        build = self.build
        for statement in statements:
            match statement:
                case ast.Expr(ast.Constant()):
                    pass  # a docstring
                case ast.Expr(value):
                    self.value(value)
                case ast.Assign(targets, value):
                    result = self.value(value)
                    for target in targets:
                        self.assign(target, result)
                case ast.AugAssign(target, operator, value):
                    self.assign(target, self.value(ast.BinOp(target, operator, value)))
                case ast.If(test, body, otherwise):
                    with build.if_else(build.truth(self.value(test))) as branches:
                        for branch, block in zip(branches, (body, otherwise), strict=True):
                            with branch:
                                self.run(block)
                case ast.While(test, body, []):
                    self.loop(test, body)
                case ast.For(target, ast.Call(ast.Name("range"), arguments), body, []):
                    self.count(target, arguments, body)
                case ast.Return() | ast.Continue() | ast.Break():
                    if isinstance(statement, ast.Return):
                        result = self.value(statement.value or ast.Constant(0))
                        build.ret(build.cast(result, self.function.ftype.return_type))
                    else:
                        build.branch(self.loops[-1][isinstance(statement, ast.Break)])
                    build.position_at_end(build.append_basic_block())
                case _:
                    raise self.refusal(statement)

    def count(self, target: ast.expr, arguments: list[ast.expr], body: list[ast.stmt]) -> None:
        """A `for` as a `while`."""
        first, end, step = [
            *([ast.Constant(0)] if len(arguments) < 2 else []),
            *arguments,
            ast.Constant(1),
        ][:3]
        counter, last = (ast.Name(f"{name} {len(self.loops)}") for name in ("counter", "end"))
        self.assign(counter, self.value(first))
        self.assign(last, self.value(end))
        comparison = ast.Gt() if isinstance(step, ast.UnaryOp) else ast.Lt()
        advance = [ast.Assign([target], counter), ast.AugAssign(counter, ast.Add(), step)]
        self.loop(ast.Compare(counter, [comparison], [last]), [*advance, *body])

    def loop(self, test: ast.expr, body: list[ast.stmt]) -> None:
        build = self.build
        head, inside, after = (build.append_basic_block() for _ in range(3))
        build.branch(head)
        build.position_at_end(head)
        build.cbranch(build.truth(self.value(test)), inside, after)
        build.position_at_end(inside)
        self.loops.append((head, after))
        self.run([*body, ast.Continue()])
        self.loops.pop()
        build.unreachable()
        build.position_at_end(after)

    def assign(self, target: ast.expr, value: Any) -> None:
        build = self.build
        match target:
            case ast.Tuple(targets):
                for each, part in zip(targets, value, strict=True):
                    self.assign(each, part)
            case ast.Name(name) if isinstance(value, Field):
                if self.locals.setdefault(name, value) is not value:
                    raise self.refusal(target)
            case ast.Name(name):
                variable = self.locals.setdefault(name, build.variable(value.type))
                if (value.type, variable.allocated_type) == (REAL, INT):
                    raise self.refusal(target)
                build.store(build.cast(value, variable.allocated_type), variable)
            case ast.Attribute(owner, name):
                build.write(build.field(self.value(owner), name), value)
            case ast.Subscript(array, index):
                build.write(self.value(array), value, self.value(index))

    def value(self, node: ast.expr) -> Any:
        build, value = self.build, self.value
        match node:
            case ast.Constant(known):
                return build.constant(known)
            case ast.Name(name) if name not in self.locals:
                return build.constant(self.globals[name])
            case ast.Name(name):
                local = self.locals[name]
                return local if isinstance(local, Field) else build.load(local)
            case ast.Attribute(owner, name):
                if isinstance(part := value(owner), ModuleType):
                    return build.constant(getattr(part, name))
                field = build.field(part, name)
                return build.read(field) if field.kind in (int, float) else field
            case ast.Subscript(array, index):
                return build.read(value(array), value(index))
            case ast.Tuple(parts):
                return list(map(value, parts))
            case ast.UnaryOp(operator, operand):
                return build.operate(type(operator).__name__, value(operand))
            case ast.BinOp(left, operator, right):
                return build.operate(type(operator).__name__, value(left), value(right))
            case ast.Compare(left, operators, others):
                sides = list(map(value, [left, *others]))
                names = (type(operator).__name__ for operator in operators)
                return reduce(build.and_, map(build.operate, names, sides, sides[1:]))
            case ast.BoolOp(operator, [first, *others]):
                left = value(first)
                rest = ast.BoolOp(operator, others) if others[1:] else others[0]
                choices = [lambda: left, lambda: value(rest)]
                return build.choose(left, *choices[:: 1 if isinstance(operator, ast.Or) else -1])
            case ast.IfExp(test, body, otherwise):
                return build.choose(value(test), lambda: value(body), lambda: value(otherwise))
            case ast.Call(callee, arguments, []):
                function, given = value(callee), list(map(value, arguments))
                if inspect.unwrap(function) not in KERNELS:
                    return build.operate(function.__name__, *given)
                translated = translate(build.module, function)
                return build.call(translated, list(map(build.cast, given, translated.ftype.args)))
        raise self.refusal(node)

    def refusal(self, node: ast.AST) -> SyntaxError:
        return SyntaxError(
            f"{self.function.name}: a kernel cannot have `{ast.unparse(node)}` there"
        )
