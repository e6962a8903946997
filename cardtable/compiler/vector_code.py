"""The functions of `vectors.py` and the operators on vectors, as LLVM's vector instructions.

All is portable but `look_up`, which has a quicker way with AVX2.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils  # what Numba documents for the bodies of intrinsics
from numba.extending import lower_builtin, models, register_model, type_callable

from cardtable.compiler import vectors
from cardtable.compiler.settings import CHECKS_BOUNDS, processor_features
from cardtable.compiler.vectors import LANES

_BYTE, _INDEX, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_NUMBERS = (types.Number, types.Boolean, types.IntEnumMember)
_SHUFFLED = 16  # entries of a table that one instruction picks from
# The builder's methods for integers, and for floats.
_ARITHMETIC = {
    operator.add: ("add", "fadd"),
    operator.sub: ("sub", "fsub"),
    operator.mul: ("mul", "fmul"),
    operator.truediv: (None, "fdiv"),
    operator.and_: ("and_", None),
    operator.or_: ("or_", None),
    operator.lshift: ("shl", None),
    operator.rshift: ("ashr", None),
}
_COMPARISONS = {
    operator.eq: "==",
    operator.ne: "!=",
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
}


class VectorType(types.Type):
    def __init__(self, entry: Any, length: int) -> None:
        self.entry, self.length = entry, length
        super().__init__(f"vector({entry} x {length})")

    @property
    def code(self) -> Any:
        if isinstance(self.entry, types.Float):
            entry = ir.FloatType() if self.entry.bitwidth == 32 else ir.DoubleType()
            return ir.VectorType(entry, self.length)
        return ir.VectorType(ir.IntType(_width(self.entry)), self.length)


@register_model(VectorType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, kind.code)  # type: ignore[no-untyped-call]


class _Emitter:
    """Writes the instructions of one call. Each method takes that call's arguments."""

    def __init__(self, context: Any, builder: Any, signature: Any) -> None:
        self.context, self.builder = context, builder
        self.kinds, self.result = signature.args, signature.return_type

    def vector(self, array: Any, at: Any, _: Any) -> Any:
        builder, code = self.builder, self.result.code
        start, room = self._room(array, at)
        result = cgutils.alloca_once(builder, code)
        with builder.if_else(self._fits(room, code), likely=True) as (whole, part):
            with whole:
                builder.store(self._load(start, code), result)
            with part:
                padded = cgutils.alloca_once_value(builder, code(None))
                self._copy(padded, start, room)
                builder.store(builder.load(padded), result)
        return builder.load(result)

    def put_vector(self, array: Any, at: Any, count: Any, values: Any) -> Any:
        builder, kind = self.builder, VectorType(_stored(self.kinds[0]), self.kinds[3].length)
        values, count = self._as(kind, values, self.kinds[3]), self._whole(count, 2)
        start, room = self._room(array, at)
        room = builder.select(builder.icmp_signed("<", count, room), count, room)
        with builder.if_else(self._fits(room, kind.code), likely=True) as (whole, part):
            with whole:
                self._store(start, values)
            with part:
                self._copy(start, cgutils.alloca_once_value(builder, values), room)
        return self.context.get_dummy_value()

    def load(self, array: Any, at: Any, _: Any) -> Any:
        return self._load(self._within(array, at, self.result.code), self.result.code)

    def store(self, array: Any, at: Any, values: Any) -> Any:
        kind = VectorType(_stored(self.kinds[0]), self.kinds[2].length)
        self._store(self._within(array, at, kind.code), self._as(kind, values, self.kinds[2]))
        return self.context.get_dummy_value()

    def look_up(self, table: Any, indices: Any) -> Any:
        kind = self.kinds[0]
        indices = self._as(VectorType(types.uint8, LANES), indices, self.kinds[1])
        if isinstance(kind, VectorType):
            size = kind.length + -kind.length % _SHUFFLED
            table = self._as(VectorType(types.int8, kind.length), table, kind)
            table = self._pick(table, [min(at, kind.length) for at in range(size)])
            start = cgutils.alloca_once_value(self.builder, table)
        else:
            size, start = kind.shape[0], self._array(table).data
        start = self.builder.bitcast(start, _BYTE.as_pointer())
        way = self._shuffle if "avx2" in processor_features() else self._gather
        return way(start, size, indices)

    def _shuffle(self, start: Any, size: int, indices: Any) -> Any:
        """Each part of the table gives 0 for the indices of others, whose top bit gets set."""
        builder, code = self.builder, indices.type
        found = code(None)
        for first in range(0, size, _SHUFFLED):
            first = min(first, size - _SHUFFLED)
            part = self._load(builder.gep(start, [_WORD(first)]), ir.VectorType(_BYTE, _SHUFFLED))
            twice = self._pick(part, [*range(_SHUFFLED)] * 2)
            within = builder.sub(indices, code([_BYTE(first)] * LANES))
            marked = self._call("uadd.sat.v32i8", code, within, code([_BYTE(0x70)] * LANES))
            found = builder.or_(found, self._call("x86.avx2.pshuf.b", code, twice, marked))
        return found

    def _gather(self, start: Any, size: int, indices: Any) -> Any:
        builder, code = self.builder, indices.type
        is_inside = builder.icmp_unsigned("<", indices, code([_BYTE(size)] * LANES))
        found = cgutils.alloca_once_value(builder, builder.select(is_inside, indices, code(None)))
        with cgutils.for_range(builder, _WORD(LANES)) as loop:
            lane = builder.gep(builder.bitcast(found, start.type), [loop.index])
            entry = builder.gep(start, [builder.zext(builder.load(lane), _WORD)])
            builder.store(builder.load(entry), lane)
        return builder.select(is_inside, builder.load(found), code(None))

    def where(self, condition: Any, *values: Any) -> Any:
        pairs = zip(values, self.kinds[1:], strict=True)
        return self.builder.select(condition, *(self._as(self.result, *pair) for pair in pairs))

    def cast(self, values: Any, _: Any) -> Any:
        return self._as(self.result, values, self.kinds[0])

    def interleave(self, columns: Any) -> Any:
        """Pairs of neighbours merge into entries twice as wide, which LLVM does well."""
        builder, length = self.builder, self.kinds[0][0].length
        pairs = zip(cgutils.unpack_tuple(builder, columns), self.kinds[0], strict=True)
        parts = [self._as(VectorType(types.int8, length), *pair) for pair in pairs]
        order = _indices([at + half for at in range(length) for half in (0, length)])
        while len(parts) > 1:
            wider = ir.VectorType(ir.IntType(2 * parts[0].type.element.width), length)
            parts = [
                builder.bitcast(builder.shuffle_vector(left, right, order), wider)
                for left, right in zip(parts[::2], parts[1::2], strict=True)
            ]
        return builder.bitcast(parts[0], self.result.code)

    def sum_of(self, values: Any) -> Any:
        """As unsigned bytes, which one instruction adds up."""
        kind, builder = self.kinds[0], self.builder
        bias, unsigned = 128 * _is_signed(kind.entry), VectorType(types.uint8, kind.length)
        values = self._as(unsigned, values, kind)
        values = builder.xor(values, unsigned.code([_BYTE(bias)] * kind.length))
        values = self._as(VectorType(types.int64, kind.length), values, unsigned)
        return builder.sub(self._reduce("add", values), _WORD(bias * kind.length))

    def max_of(self, values: Any) -> Any:
        entry = self.kinds[0].entry
        highest = self._reduce("smax" if _is_signed(entry) else "umax", values)
        return self.context.cast(self.builder, highest, entry, self.result)

    def _reduce(self, name: str, values: Any) -> Any:
        code = values.type
        return self._call(f"vector.reduce.{name}.v{code.count}{code.element}", code.element, values)

    def bits_of(self, condition: Any) -> Any:
        bits = self.builder.bitcast(condition, ir.IntType(self.kinds[0].length))
        return self.builder.zext(bits, _WORD)

    def count_bits(self, bits: Any) -> Any:
        return self.builder.ctpop(self._whole(bits, 0))

    def lowest_bit(self, bits: Any) -> Any:
        return self.builder.cttz(self._whole(bits, 0), cgutils.false_bit)

    def entry(self, values: Any, at: Any) -> Any:
        entry = self.builder.extract_element(values, self._whole(at, 1))
        return self.context.cast(self.builder, entry, self.kinds[0].entry, self.result)

    def invert(self, values: Any) -> Any:
        return self.builder.not_(values)

    def binary(self, *operands: Any, operation: Any) -> Any:
        kind = _operands(operation, *self.kinds)
        left, right = (self._as(kind, *pair) for pair in zip(operands, self.kinds, strict=True))
        builder, is_float = self.builder, isinstance(kind.entry, types.Float)
        if operation in _COMPARISONS:
            for_integers = builder.icmp_signed if _is_signed(kind.entry) else builder.icmp_unsigned
            compare = builder.fcmp_ordered if is_float else for_integers
            return compare(_COMPARISONS[operation], left, right)
        if operation is operator.rshift and not _is_signed(kind.entry):
            return builder.lshr(left, right)
        return getattr(builder, str(_ARITHMETIC[operation][is_float]))(left, right)

    def _as(self, kind: VectorType, value: Any, given: Any) -> Any:
        """A vector or a number, as a vector of this kind."""
        builder, code = self.builder, kind.code
        if not isinstance(given, VectorType):
            entry = self.context.cast(builder, value, given, kind.entry)
            return self._pick(
                builder.insert_element(code(None), entry, _INDEX(0)), [0] * code.count
            )
        if value.type == code:
            return value
        if isinstance(kind.entry, types.Float):
            return (builder.sitofp if _is_signed(given.entry) else builder.uitofp)(value, code)
        if _width(kind.entry) < _width(given.entry):
            return builder.trunc(value, code)
        return (builder.sext if _is_signed(given.entry) else builder.zext)(value, code)

    def _pick(self, values: Any, order: list[int]) -> Any:
        """An index past the end picks 0."""
        return self.builder.shuffle_vector(values, values.type(None), _indices(order))

    def _whole(self, number: Any, argument: int) -> Any:
        return self.context.cast(self.builder, number, self.kinds[argument], types.int64)

    def _array(self, array: Any) -> Any:
        return self.context.make_array(self.kinds[0])(self.context, self.builder, array)

    def _room(self, array: Any, at: Any) -> tuple[Any, Any]:
        """The address of an entry, and how many there are from it on: none, if it is negative."""
        builder, array, at = self.builder, self._array(array), self._whole(at, 1)
        room = builder.sub(builder.extract_value(array.shape, 0), at)
        is_negative = builder.icmp_signed("<", at, _WORD(0))
        return builder.gep(array.data, [at]), builder.select(is_negative, _WORD(0), room)

    def _fits(self, room: Any, code: Any) -> Any:
        return self.builder.icmp_signed(">=", room, _WORD(code.count))

    def _load(self, start: Any, code: Any) -> Any:
        return self.builder.load(self.builder.bitcast(start, code.as_pointer()), align=1)

    def _store(self, start: Any, values: Any) -> None:
        self.builder.store(values, self.builder.bitcast(start, values.type.as_pointer()), align=1)

    def _within(self, array: Any, at: Any, code: Any) -> Any:
        """The address of a vector that is trusted to fit, unless Numba checks bounds."""
        start, room = self._room(array, at)
        if CHECKS_BOUNDS:
            with self.builder.if_then(self.builder.not_(self._fits(room, code))):
                fault = IndexError, ("vector is out of bounds",)
                self.context.call_conv.return_user_exc(self.builder, *fault)
        return start

    def _copy(self, destination: Any, source: Any, count: Any) -> None:
        builder, size = self.builder, _stored(self.kinds[0]).bitwidth // 8
        count = builder.select(builder.icmp_signed(">", count, _WORD(0)), count, _WORD(0))
        cgutils.raw_memcpy(builder, destination, source, count, size)

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, arguments)


def _indices(order: list[int]) -> Any:
    return ir.VectorType(_INDEX, len(order))([_INDEX(at) for at in order])


def _width(entry: Any) -> int:
    return getattr(entry, "bitwidth", 1)


def _is_signed(entry: Any) -> bool:
    return getattr(entry, "signed", False)


def _stored(array: Any) -> Any:
    return types.uint8 if array.dtype == types.boolean else array.dtype


def _is_row(array: Any) -> bool:
    return isinstance(array, types.Array) and array.ndim == 1 and array.is_c_contig


def _common(*kinds: Any) -> Any:
    """The type of the widest vector, or of the first of those. Truth values count as bytes."""
    given = [kind for kind in kinds if isinstance(kind, VectorType)]
    if len({kind.length for kind in given}) != 1:
        return None
    widest = max(given, key=lambda kind: _width(kind.entry))
    return VectorType(types.int8, widest.length) if widest.entry == types.boolean else widest


def _operands(operation: Any, *kinds: Any) -> Any:
    is_logic = all(getattr(kind, "entry", types.unliteral(kind)) == types.boolean for kind in kinds)
    common = _common(*kinds)
    if common and is_logic and operation in (operator.and_, operator.or_):
        return VectorType(types.boolean, common.length)
    return common


# The type of each result, or None for arguments that are refused.


def _type_vector(values: Any, at: Any, length: Any) -> Any:
    if _is_row(values) and isinstance(length, types.IntegerLiteral):
        return VectorType(_stored(values), length.literal_value)
    return None


def _type_store(out: Any, at: Any, values: Any) -> Any:
    return types.none if _is_row(out) and out.mutable else None


def _type_look_up(table: Any, indices: Any) -> Any:
    if isinstance(table, types.NestedArray):
        entry, size = table.dtype, table.shape[0]
        if _width(entry) != 8 or size < _SHUFFLED:
            return None
    else:
        entry, size = table.entry, table.length
    is_reachable = indices.length == LANES and size <= 128
    return (
        VectorType(entry if entry == types.uint8 else types.int8, LANES) if is_reachable else None
    )


def _type_binary(operation: Any) -> Callable[..., Any]:
    def typer(left: Any, right: Any) -> Any:
        kind = _operands(operation, left, right)
        if kind and operation in _COMPARISONS:
            return VectorType(types.boolean, kind.length)
        return kind if kind and _ARITHMETIC[operation][kind.entry in types.real_domain] else None

    return typer


_TYPERS: dict[Any, Callable[..., Any]] = {
    vectors.vector: _type_vector,
    vectors.load: _type_vector,
    vectors.put_vector: lambda out, at, count, values: _type_store(out, at, values),
    vectors.store: _type_store,
    vectors.look_up: _type_look_up,
    vectors.where: lambda condition, chosen, otherwise: _common(chosen, otherwise, condition),
    vectors.cast: lambda values, dtype: VectorType(dtype.dtype, values.length),
    vectors.interleave: lambda columns: VectorType(types.int8, len(columns) * columns[0].length),
    vectors.sum_of: lambda values: types.int64 if _width(values.entry) <= 8 else None,
    vectors.max_of: lambda values: types.int64 if _width(values.entry) <= 8 else None,
    vectors.bits_of: lambda condition: types.int64 if condition.length < 64 else None,
    vectors.count_bits: lambda bits: types.int64,
    vectors.lowest_bit: lambda bits: types.int64,
}


def _define(function: Any, typer: Any, method: Any, *patterns: tuple[Any, ...]) -> None:
    type_callable(function)(lambda context: typer)
    for pattern in patterns:
        lower_builtin(function, *pattern)(
            lambda context, builder, signature, arguments: method(
                _Emitter(context, builder, signature), *arguments
            )
        )


def install() -> None:
    for function, typer in _TYPERS.items():
        _define(function, typer, getattr(_Emitter, function.__name__), (types.VarArg(types.Any),))
    patterns: list[tuple[Any, Any]] = [(VectorType, VectorType)]
    patterns += [pair for kind in _NUMBERS for pair in ((VectorType, kind), (kind, VectorType))]
    for operation in (*_ARITHMETIC, *_COMPARISONS):
        method = functools.partial(_Emitter.binary, operation=operation)
        _define(operation, _type_binary(operation), method, *patterns)
    _define(
        operator.invert,
        lambda values: values if isinstance(values, VectorType) else None,
        _Emitter.invert,
        (VectorType,),
    )
    _define(
        operator.getitem,
        lambda values, at: types.int64 if isinstance(values, VectorType) else None,
        _Emitter.entry,
        (VectorType, types.Integer),
    )
