"""A few numbers that compiled code works on at once, as a CPU's vector registers do.

Lanes behave as a short NumPy array, and are one when nothing is compiled. They have arithmetic,
bitwise operators, comparisons and indexing, but no `+=`. Every CPU gives the same bits.
"""

import operator
from collections import namedtuple
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.cgutils import int32_t, pointer_add, unpack_tuple
from numba.extending import lower_builtin, models, register_model, type_callable

from latalign.compiled import inlined, intrinsic

Lanes: TypeAlias = Any

WIDTH = 8
"""How many records `fields` reads. An array that it reads needs room for them past its last."""

_WIDEST_SMALL_RECORD = 16


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = np.dtype(str(dtype)), count
        self.element = from_dtype(self.dtype)
        bits = 1 if self.dtype.kind == "b" else 8 * self.dtype.itemsize
        floats = {32: ir.FloatType, 64: ir.DoubleType} if self.dtype.kind == "f" else {}
        self.vector = ir.VectorType(floats[bits]() if floats else ir.IntType(bits), count)
        super().__init__(f"{count} lanes of {self.dtype}")


register_model(LanesType)(lambda owner, kind: models.PrimitiveModel(owner, kind, kind.vector))


def pick(builder: Any, first: Any, second: Any, places: Any) -> Any:
    """These lanes of one LLVM vector followed by another."""
    return builder.shuffle_vector(first, second, ir.VectorType(int32_t, len(places))([*places]))


def _converted(context: Any, builder: Any, value: Any, given: Any, wanted: LanesType) -> Any:
    if not isinstance(given, LanesType):
        value = context.cast(builder, value, given, wanted.element)
        one = builder.insert_element(wanted.vector(None), value, int32_t(0))
        return pick(builder, one, one, [0] * wanted.count)
    if wanted.dtype.kind == "f":
        convert = {"f": builder.fpext, "i": builder.sitofp}.get(given.dtype.kind, builder.uitofp)
    elif wanted.dtype.itemsize < given.dtype.itemsize:
        convert = builder.trunc
    else:
        convert = builder.sext if given.dtype.kind == "i" else builder.zext
    return convert(value, wanted.vector)


def _common(*kinds: Any) -> LanesType | None:
    """As in NumPy, a single number takes the type of the lanes if it is of their kind."""
    lanes = [kind for kind in kinds if isinstance(kind, LanesType)]
    if not lanes:
        return None
    plain = {types.Boolean: False, types.Integer: 0, types.Float: 0.0}
    numbers = [zero for sort, zero in plain.items() for kind in kinds if isinstance(kind, sort)]
    return LanesType(np.result_type(*(kind.dtype for kind in lanes), *numbers), lanes[0].count)


def _add_operator(function: Callable[..., Any], name: str) -> None:
    """`name` is an LLVM instruction, or the symbol of a comparison."""
    compares = not name[0].isalpha()

    def result(first: Any, second: Any) -> LanesType | None:
        common = _common(first, second)
        return LanesType("bool", common.count) if common and compares else common

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        common = _common(*signature.args)
        assert common is not None
        both = map(partial(_converted, context, builder, wanted=common), given, signature.args)
        if not compares:
            return getattr(builder, "f" * (common.dtype.kind == "f") + name)(*both)
        comparisons = {"f": builder.fcmp_ordered, "i": builder.icmp_signed}
        return comparisons.get(common.dtype.kind, builder.icmp_unsigned)(name, *both)

    type_callable(function)(lambda _: result)
    for other in (LanesType, types.Number, types.Boolean):
        for operands in {(LanesType, other), (other, LanesType)}:
            lower_builtin(function, *operands)(emit)


for _name in ("add", "mul", "and_", "or_"):
    _add_operator(getattr(operator, _name), _name)
_add_operator(operator.rshift, "ashr")
_add_operator(operator.truediv, "div")
for _name, _symbol in {"eq": "==", "ne": "!=", "gt": ">", "ge": ">="}.items():
    _add_operator(getattr(operator, _name), _symbol)

type_callable(operator.getitem)(
    lambda _: lambda lanes, index: lanes.element if isinstance(lanes, LanesType) else None
)
lower_builtin(operator.getitem, LanesType, types.Integer)(
    lambda _, builder, __, given: builder.extract_element(*given)
)


@intrinsic(twin=lambda value, dtype, count: np.full(count, value).astype(dtype))
def as_lanes(typing_context: Any, value: Any, dtype: Any, count: Any) -> Any:
    """Lanes or one number, as `count` lanes of a NumPy type. The count must be a constant."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    wanted = LanesType(dtype.dtype, count.literal_value)
    return wanted(value, dtype, count), lambda context, builder, _, given: _converted(
        context, builder, given[0], value, wanted
    )


@intrinsic(twin=np.where)
def where(typing_context: Any, mask: Any, first: Any, second: Any) -> Any:
    common = _common(first, second)
    assert common is not None

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        convert = partial(_converted, context, builder, wanted=common)
        return builder.select(given[0], *map(convert, given[1:], (first, second)))

    return common(mask, first, second), emit


@intrinsic(twin=lambda mask: int(mask @ (1 << np.arange(len(mask)))))
def as_bits(typing_context: Any, mask: Any) -> Any:
    """Bit k is set if lane k is true."""
    return types.int64(mask), lambda _, builder, __, given: builder.zext(
        builder.bitcast(given[0], ir.IntType(mask.count)), ir.IntType(64)
    )


@intrinsic(twin=lambda bits: (bits % 2**64).bit_count())
def count_bits(typing_context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, given: builder.ctpop(given[0])


@inlined
def first_as_bits(mask: Lanes, count: int) -> int:
    """As `as_bits`, without the lanes from `count` on."""
    return int(as_bits(mask) & (1 << (count if count < WIDTH else WIDTH)) - 1)


@inlined
def take_lowest(bits: int) -> tuple[int, int]:
    """The place of the lowest bit that is set, and the other bits."""
    return count_bits(~bits & bits - 1), bits & bits - 1


def _reduction(twin: Callable[..., Any], join: Callable[..., Any]) -> Callable[[Lanes], float]:
    """Of floats. One half is joined to the other until one lane is left."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        (lanes,) = given
        while half := lanes.type.count // 2:
            halves = (pick(builder, lanes, lanes, range(k, k + half)) for k in (0, half))
            lanes = join(builder, *halves)
        return builder.extract_element(lanes, int32_t(0))

    return intrinsic(twin=twin)(lambda _, lanes: (lanes.element(lanes), emit))


total = _reduction(lambda lanes: float(lanes.sum()), ir.IRBuilder.fadd)
largest = _reduction(
    lambda lanes: float(lanes.max()),
    lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y),
)


def _address(context: Any, builder: Any, array: Any, given: Any, count: int, to: Any) -> Any:
    """Of the `count` items from array[start] on, where `given` begins with those two."""
    data = context.make_array(array)(context, builder, given[0])
    if context.enable_boundscheck:
        for index in (given[1], builder.add(given[1], given[1].type(count - 1))):
            with builder.if_then(builder.icmp_unsigned(">=", index, data.nitems)):
                context.call_conv.return_user_exc(builder, IndexError, ("lanes out of bounds",))
    return builder.bitcast(builder.gep(data.data, [given[1]]), to.as_pointer())


def _items(array: Any, start: int, count: int) -> Any:
    return np.asarray(array)[start : start + count].reshape(count)


@intrinsic(twin=lambda array, start, like: _items(array, start, len(like)).astype(like.dtype))
def load(typing_context: Any, array: Any, start: Any, like: Any) -> Any:
    """The items of a contiguous array from `start` on, in the number and the type of `like`."""
    stored = LanesType(array.dtype, like.count)

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        address = _address(context, builder, array, given, like.count, stored.vector)
        return _converted(context, builder, builder.load(address, align=1), stored, like)

    return (like(array, types.intp, like), emit) if array.layout == "C" else None


@intrinsic(
    twin=lambda array, start, lanes: np.copyto(_items(array, start, len(lanes)), lanes, "unsafe")
)
def store(typing_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    stored = LanesType(array.dtype, lanes.count)

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        address = _address(context, builder, array, given, lanes.count, stored.vector)
        builder.store(_converted(context, builder, given[2], lanes, stored), address, align=1)

    return (types.none(array, types.intp, lanes), emit) if array.layout == "C" else None


@cache
def _tuple_of(names: tuple[str, ...]) -> Any:
    return namedtuple("Fields", names)


def _plain_fields(records: Any, start: int) -> Any:
    block = _items(records, start, WIDTH).copy()
    return _tuple_of(block.dtype.names)._make(block[name] for name in block.dtype.names)


@intrinsic(twin=_plain_fields)
def fields(typing_context: Any, records: Any, start: Any) -> Any:
    """`WIDTH` records from `start` on, as one whose fields are lanes. Unused ones cost nothing."""
    record = records.dtype
    kinds = {name: LanesType(kind, WIDTH) for name, kind in record.members if kind != types.bool_}
    found = types.BaseTuple.from_types([*kinds.values()], _tuple_of((*kinds,)))

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        first = _address(context, builder, records, given, WIDTH, ir.IntType(8))

        def read(offset: int, kind: Any) -> Any:
            return builder.load(pointer_add(builder, first, offset, kind.as_pointer()), align=1)

        def field(name: str, kind: LanesType) -> Any:
            offsets = range(record.offset(name), WIDTH * record.size, record.size)
            lanes, size = kind.vector(None), kind.dtype.itemsize
            if record.size <= _WIDEST_SMALL_RECORD:
                whole = read(0, ir.VectorType(kind.vector.element, offsets.stop // size))
                return pick(builder, whole, whole, [offset // size for offset in offsets])
            for lane, offset in enumerate(offsets):
                lanes = builder.insert_element(
                    lanes, read(offset, lanes.type.element), int32_t(lane)
                )
            return lanes

        return context.make_tuple(builder, found, [*map(field, kinds, kinds.values())])

    return found(records, types.intp), emit


def _store_plainly(records: Any, start: int, columns: tuple[Lanes, ...]) -> None:
    _items(records, start, WIDTH)[:] = np.rec.fromarrays(columns)


@intrinsic(twin=_store_plainly)
def store_fields(typing_context: Any, records: Any, start: Any, columns: Any) -> Any:
    """Write `WIDTH` records of two or four 32-bit fields, given lanes of each field's type."""
    if [kind.element for kind in columns] != [kind for _, kind in records.dtype.members]:
        return None

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        words = ir.VectorType(int32_t, WIDTH)
        parts = [builder.bitcast(part, words) for part in unpack_tuple(builder, given[2])]
        if len(parts) == 4:
            parts = [pick(builder, parts[k], parts[k + 1], range(2 * WIDTH)) for k in (0, 2)]
        places = np.arange(len(columns) * WIDTH).reshape(-1, WIDTH).T.ravel().tolist()
        whole = pick(builder, parts[0], parts[1], places)
        builder.store(whole, _address(context, builder, records, given, WIDTH, whole.type), align=1)

    return types.none(records, types.intp, columns), emit
