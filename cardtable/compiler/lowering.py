"""Short instructions for what rules mostly do: index an array, loop over a range, call a rule.

Numba's own serve every case, and take some forty instructions for one index. A first run must
write, print, parse and simplify them all. A shortcut returns `None` to leave a case to Numba.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils, lowering, types
from numba.core.ir_utils import get_definition, guard
from numba.core.registry import cpu_target
from numba.core.typing.context import Context
from numba.cpython.builtins import do_minmax

from cardtable.compiler.settings import CHECKS_BOUNDS

_Context: Any = Context  # Numba does not annotate them
_Lower: Any = lowering.Lower

_WORD = ir.IntType(64)
_DATA, _SHAPE = 4, 5  # fields of an array
_ORDER = {min: operator.lt, max: operator.gt}
_NUMBERS = (types.Integer, types.Float, types.Boolean)

_signatures: dict[Any, Any] = {}  # by a function and the types of its arguments


class Translated(NamedTuple):
    """What a caller needs of a function. The rest is large, and slows the garbage collector."""

    signature: Any
    fndesc: Any
    library: Any


class Typing(_Context):
    """Numba's context, which remembers its answers: it is asked the same over and over."""

    def __init__(self, shared: Any) -> None:
        self.__dict__ = shared.__dict__

    def resolve_function_type(self, func: Any, args: Any, kws: Any) -> Any:
        resolve = super().resolve_function_type
        if kws or not isinstance(func, types.Function):
            return resolve(func, args, kws)
        if not _signatures.get(key := (func, tuple(args))):
            _signatures[key] = self._of_builtin(*key) or resolve(*key, {})
        return _signatures[key]

    def _of_builtin(self, func: Any, args: Any) -> Any:
        """Numba would compile a function for each of these, with each mix of types."""
        if builtin := _builtin(func, args := tuple(map(types.unliteral, args))):
            is_cast = builtin is int and not isinstance(args[0], types.Integer)
            return (types.intp if is_cast else self.unify_types(*args))(*args)
        return None


def _builtin(func: Any, args: Any) -> Any:
    """`int`, `min` or `max`, if this is a call of one with numbers."""
    key = func.typing_key if isinstance(func, types.Function) else None
    fits = key is int if len(args) == 1 else len(args) > 1 and key in _ORDER
    return key if fits and all(isinstance(arg, _NUMBERS) for arg in args) else None


@functools.cache
def _size_of(code: Any) -> int:
    """Numba would ask LLVM again for each variable."""
    return int(cpu_target.target_context.get_abi_sizeof(code))


def _from_start(builder: Any, index: Any, size: Any) -> Any:
    return builder.select(cgutils.is_neg_int(builder, index), builder.add(index, size), index)


class Lower(_Lower):
    def init(self) -> None:
        super().init()
        self.context.get_abi_sizeof = _size_of  # of this function's own copy of the context

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        shortcut: Callable[..., Any] | None = getattr(self, f"_short_{expr.op}", None)
        value = shortcut(resty, expr) if shortcut else None
        return super().lower_expr(resty, expr) if value is None else value

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        if op is operator.pow:  # whose exponent may be a constant
            return super().lower_binop(resty, expr, op)
        typer = self.context.typing_context
        function = typer.resolve_value_type(op)
        operands = tuple(map(self._cast_var, (expr.lhs, expr.rhs), signature.args))
        exact = Typing(typer).resolve_function_type(function, signature.args, {})
        value = self.context.get_function(function, exact)(self.builder, operands)
        return self.context.cast(self.builder, value, signature.return_type, resty)

    def lower_getitem(self, resty: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        if (address := self._address(array, index, signature)) is None:
            return super().lower_getitem(resty, expr, array, index, signature)
        entry = signature.args[0].dtype
        value = self.context.unpack_value(self.builder, entry, address)
        return self.context.cast(self.builder, value, entry, resty)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (address := self._address(array, index, signature)) is None:
            return super().lower_setitem(array, index, value, signature)
        given, entry = signature.args[2], signature.args[0].dtype
        value = self.context.cast(self.builder, self._cast_var(value, given), given, entry)
        return self.context.pack_value(self.builder, entry, value, address)

    def _address(self, array: Any, index: Any, signature: Any) -> Any:
        """Of one entry of a contiguous array."""
        builder, kind, given = self.builder, self.typeof(array.name), signature.args[1]
        axes: Any = given if isinstance(given, types.BaseTuple) else [given]
        is_plain = isinstance(kind, types.Array) and kind.is_c_contig and kind.aligned
        if not is_plain or len(axes) != kind.ndim or CHECKS_BOUNDS:
            return None
        if not all(isinstance(axis, types.Integer) for axis in axes):
            return None
        array, index, offset = self.loadvar(array.name), self._cast_var(index, given), None
        for number, axis in enumerate(axes):
            at = builder.extract_value(index, number) if axis is not given else index
            at = self.context.cast(builder, at, axis, types.intp)
            size = builder.extract_value(array, [_SHAPE, number])
            at = _from_start(builder, at, size) if axis.signed else at
            offset = builder.add(builder.mul(offset, size), at) if number else at
        return builder.gep(builder.extract_value(array, _DATA), [offset], inbounds=True)

    def _short_getattr(self, resty: Any, expr: Any) -> Any:
        """An array in a record is a constant, but for its address."""
        record = self.typeof(expr.value.name)
        if not (isinstance(record, types.Record) and isinstance(resty, types.NestedArray)):
            return None
        self.context.sentry_record_alignment(record, expr.attr)
        kind, entry = self.context.get_value_type(resty), self.context.get_data_type(resty.dtype)
        size = self.context.get_abi_sizeof(entry)
        constant = kind([None, None, resty.nitems, size, None, resty.shape, resty.strides])
        start, offset = self.loadvar(expr.value.name), record.offset(expr.attr)
        data = cgutils.get_record_member(self.builder, start, offset, entry)
        return self.builder.insert_value(constant, data, _DATA)

    def _short_getitem(self, resty: Any, expr: Any) -> Any:
        """A tuple is read as an array is, where Numba would switch among its items."""
        kind, builder = self.typeof(expr.value.name), self.builder
        is_row = isinstance(kind, types.UniTuple) and isinstance(kind.dtype, _NUMBERS)
        is_trusted = self.typeof(expr.index.name) == types.intp and not CHECKS_BOUNDS
        if not (is_row and is_trusted):
            return None
        row = cgutils.alloca_once_value(builder, self.loadvar(expr.value.name))
        at = _from_start(builder, self.loadvar(expr.index.name), _WORD(kind.count))
        value = builder.load(builder.gep(row, [_WORD(0), at], inbounds=True))
        return self.context.cast(builder, value, kind.dtype, resty)

    def _short_getiter(self, resty: Any, expr: Any) -> Any:
        """A range with no step needs no division to count."""
        made = guard(get_definition, self.func_ir, expr.value)
        is_range = resty == types.range_iter64_type and getattr(made, "op", None) == "call"
        if not is_range or made.vararg or len(made.args) > 2:
            return None
        if getattr(self.typeof(made.func.name), "typing_key", None) is not range:
            return None
        builder, bounds = self.builder, self.loadvar(expr.value.name)
        start, stop = builder.extract_value(bounds, 0), builder.extract_value(bounds, 1)
        at, left = (cgutils.alloca_once(builder, _WORD) for _ in range(2))
        builder.store(start, at)
        builder.store(builder.sub(stop, start), left)
        return cgutils.make_anonymous_struct(builder, (at, stop, _WORD(1), left))

    def _short_iternext(self, resty: Any, expr: Any) -> Any:
        """With no branch, and a counter that LLVM knows not to wrap round."""
        if self.typeof(expr.value.name) != types.range_iter64_type:
            return None
        builder = self.builder
        at, _, step, left = cgutils.unpack_tuple(builder, self.loadvar(expr.value.name), 4)
        value, count = builder.load(at), builder.load(left)
        builder.store(builder.add(value, step, flags=["nsw"]), at)
        builder.store(builder.sub(count, _WORD(1), flags=["nsw"]), left)
        is_valid = builder.icmp_signed(">", count, _WORD(0))
        return cgutils.make_anonymous_struct(builder, (value, is_valid))

    def _short_call(self, resty: Any, expr: Any) -> Any:
        context, builder = self.context, self.builder
        function, signature = self.typeof(expr.func.name), self.fndesc.calltypes[expr]
        if builtin := not expr.kws and _builtin(function, signature.args):
            kinds = signature.args
            values = self.fold_call_args(function, signature, expr.args, expr.vararg, expr.kws)
            if builtin is int:
                value = context.cast(builder, values[0], kinds[0], signature.return_type)
            else:
                value = do_minmax(context, builder, kinds, values, _ORDER[builtin])
        elif isinstance(function, types.Function):
            called = function.get_impl_key(signature)
            if not isinstance(called, Translated) or called.library.may_raise:
                return None
            values = self.fold_call_args(function, signature, expr.args, expr.vararg, expr.kws)
            value = self._call_unchecked(called, values)
        else:
            return None
        return context.cast(builder, value, signature.return_type, resty)

    def _call_unchecked(self, called: Any, values: Any) -> Any:
        context, builder, description = self.context, self.builder, called.fndesc
        context.add_linking_libs([called.library])
        callee = context.declare_function(builder.module, description)
        result, error = callee.function_type.args[:2]
        result = cgutils.alloca_once(builder, result.pointee)
        arguments = context.get_arg_packer(description.argtypes).as_arguments(builder, values)
        builder.call(callee, [result, error(None), *arguments])
        return context.get_returned_value(builder, description.restype, builder.load(result))

    def lower_normal_function(self, fndesc: Any) -> None:
        """A function that returns no code but 0 cannot raise, so no caller need check it."""
        super().lower_normal_function(fndesc)
        codes = [block.terminator for block in self.function.blocks]
        codes = [end.return_value for end in codes if isinstance(end, ir.Ret)]
        self.library.may_raise = any(getattr(code, "constant", 1) for code in codes)
