"""Small faults in a function, made mechanically."""

import ast
import copy
from collections.abc import Iterator, Sequence

MOST_TURNS = 3000  # of a `while` loop, after which a mutant is taken to loop for ever

_OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.USub: [ast.UAdd],
    ast.UAdd: [ast.USub],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
}
_CONFUSED = [
    {"mean", "sum", "median", "max", "min"},
    {"any", "all"},
    {"floor", "ceil", "round"},
    {"var", "std"},
    {"argmin", "argmax"},
    {"argsort", "sort"},
    {"minimum", "maximum"},
    {"union1d", "intersect1d"},
    {"percentile", "quantile"},
    {"zeros", "ones"},
]


def mutants(source: str, first_case: Sequence[object]) -> list[str]:
    """The source of each function that differs from this one by one fault.

    `first_case` holds the arguments of the worked example, whose numbers a student may write into the function.
    """
    function = ast.parse(source).body[0]
    if ast.get_docstring(function):
        del function.body[0]
    parameters = [each.arg for each in function.args.args]
    example = {name: value for name, value in zip(parameters, first_case, strict=False) if type(value) in (int, float)}
    assigned = [each.id for each in ast.walk(function) if isinstance(each, ast.Name) and type(each.ctx) is ast.Store]
    variables = sorted({*parameters, *assigned})

    found = []
    for node in [each for statement in function.body for each in ast.walk(statement)]:
        for replacement in _faults(node, variables, example):
            # deepcopy uses whatever its memo already holds for an object, which here swaps one node.
            found.append(ast.unparse(ast.fix_missing_locations(copy.deepcopy(function, {id(node): replacement}))))
    return sorted(set(found) - {ast.unparse(function)})


def with_finite_loops(source: str) -> str:
    """The same function, but each `while` loop raises TimeoutError after MOST_TURNS."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.While):
            node.body[:0] = ast.parse(f"_turns += 1\nif _turns > {MOST_TURNS}: raise TimeoutError").body
    tree.body[0].body[:0] = ast.parse("_turns = 0").body
    return ast.unparse(tree)


def _faults(node: ast.AST, variables: list[str], example: dict[str, object]) -> Iterator[ast.AST]:
    """What might stand in this node's place by mistake."""
    match node:
        case ast.BinOp():
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(node.op), ()))
            yield from (node.left, node.right, _with(node, left=node.right, right=node.left))
        case ast.UnaryOp():
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(node.op), ()))
        case ast.Compare():
            yield from (_with(node, ops=[other()]) for other in _OPERATORS.get(type(node.ops[0]), ()))
        case ast.Constant(value=bool()):
            yield ast.Constant(not node.value)
        case ast.Constant(value=int()):
            yield from map(ast.Constant, (node.value - 1, node.value + 1, node.value // 10, node.value * 2))
        case ast.Constant(value=float()):
            yield from map(ast.Constant, (node.value * 0.9, node.value * 1.1, 1 - node.value, 0, 1))
        case ast.Name(ctx=ast.Load()) if node.id in variables:
            yield from (ast.Name(other) for other in variables)
            if node.id in example:
                yield ast.Constant(example[node.id])
        case ast.Attribute():
            yield from (_with(node, attr=other) for group in _CONFUSED if node.attr in group for other in group)
            if node.attr == "T":
                yield node.value
        case ast.Call():
            yield from _faulty_calls(node)
        case ast.AugAssign():
            yield from (ast.Pass(), _with(node, op=ast.Sub()), ast.Assign([node.target], node.value))
        case ast.For() | ast.While():
            yield from (ast.Pass(), _with(node, body=[*node.body, ast.Break()]))
        case ast.stmt():
            yield ast.Pass()


def _faulty_calls(call: ast.Call) -> Iterator[ast.AST]:
    """The call without one of its keyword arguments, and what is left if the call itself is forgotten."""
    for dropped in call.keywords:
        yield _with(call, keywords=[each for each in call.keywords if each is not dropped])
    yield from call.args
    if isinstance(call.func, ast.Attribute):
        yield call.func.value
    if isinstance(call.func, ast.Name) and call.func.id == "len":
        yield from map(ast.Constant, (2, 3, 4))


def _with(node: ast.AST, **changes: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(changes)
    return changed
