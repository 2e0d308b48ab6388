#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "dialect/expr.h"

// The primitives that expressions are made of. Spark's functions (functions/functions.h) check and cast their
// arguments, and resolve to these or to kernels. engine/lower/spellings.cc has the engine's form of each.
namespace sandur::dialect {

// An operation checks and coerces nothing: its operands have the types that it names. It gives NULL if an
// operand is, unless said otherwise. Its result is converted to the node's type, and fails if it does not
// fit. Positions count from 1. An interval of months or microseconds counts as an integer.
enum class Op : uint8_t {
  kIdentity,  // the operand, but never a literal

  // SQL's three-valued logic, and comparisons of values of one type. NaN equals itself, and is the greatest.
  kAnd,  // of one or more
  kOr,
  kNot,
  kIsNull,
  kIsNotNull,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kDistinct,  // kNotEqual and kEqual, with NULL as a value like any other
  kNotDistinct,
  kIn,        // value, candidate...
  kCase,      // condition, result, condition, result... [else]; computes only the result that it gives
  kCoalesce,  // the first operand that is not NULL
  kGreatest,  // of the operands that are not NULL
  kLeast,
  kTry,           // the operand, or NULL where it fails with kBadValue; it must be deterministic
  kRequireValue,  // value, class, message: the value, or where it is NULL such a kBadValue

  // Numbers. These five fail on overflow. The first two also take a date and days, two dates, or intervals.
  kAdd,
  kSubtract,
  kMultiply,
  kNegate,
  kAbsolute,
  kWrappingAdd,  // of integers, in two's complement
  kWrappingSubtract,
  kWrappingMultiply,
  kWideMultiply,  // of decimals of 10 digits or more, at the sum of their scales; NULL past 38 digits
  kDivide,        // as doubles, by a divisor that is not zero
  kDivideOrNull,  // of doubles; NULL for a divisor of zero
  kExactAdd,      // of integers; these five throw the errors of ANSI mode where those above wrap or give NULL
  kExactSubtract,
  kExactMultiply,
  kExactWideMultiply,
  kExactDivide,
  kQuotient,   // of integers, toward zero, by a positive divisor
  kRemainder,  // what kQuotient leaves
  kBitAnd,
  kBitOr,
  kBitXor,
  kBitNot,
  kBitCount,
  kFactorial,
  kIsNan,
  kIsNegativeZero,
  kHash,  // of one or more values of any type, NULL too: a bigint from 0 up that is the same in each run

  // The fields of a date or a timestamp_ntz.
  kYear,
  kQuarter,
  kMonth,
  kDay,
  kDayOfYear,
  kDaysSinceSunday,
  kIsoDayOfWeek,
  kIsoWeek,
  kIsoYear,
  kHour,
  kMinute,
  kSecond,
  kMicrosOfMinute,
  kLastDayOfMonth,
  kToEpochMicros,    // of a date or a timestamp of either kind
  kFromEpochMicros,  // a timestamp if that is the node's type, else a timestamp_ntz
  kMonthsInterval,   // a calendar interval of so many
  kMicrosInterval,

  // Strings, which count in code points.
  kLength,
  kByteLength,  // of binary too
  kConcat,      // one or more strings, or binary values
  kSubstring,   // text, positive start [positive length]
  kRepeat,      // text, times; empty for fewer than one
  kReplace,     // text, part, replacement
  kContains,    // text, part
  kStartsWith,
  kEndsWith,
  kPosition,   // text, part; 0 if it is not there
  kLike,       // text, pattern [escape, which may stand before any character]
  kSplit,      // text, separator that is not empty
  kCodePoint,  // the first; 0 for an empty string
  kCharacter,  // of a code point
  kMd5,        // of binary, in hexadecimal

  // Arrays and maps.
  kArray,  // of the operands, NULL ones too
  kArraySize,
  kElement,       // array, position, which counts from the end if negative; NULL if there is none
  kElements,      // array, array of positions
  kConcatArrays,  // two; one that is NULL counts as empty
  kSortArray,
  kTransform,  // array, lambda of an element [and its position]
  kFilter,     // likewise
  kReduce,     // array that is not empty, lambda of the result so far and the next element
  kMap,        // array of distinct keys, array of values
  kMapSize,
  kMapKeys,
  kMapValues,
  kMapEntries,  // as an array of structs
  kMapValue,    // map, key; NULL if it is not there

  kPartitionValue,  // value, a literal with the name of a Transform, a NULL literal of the result's type
  kGrouping,        // of an aggregation's keys: a bit for each that the row's grouping set lacks

  // Random values, which only drawOf() makes.
  kRandomUniform,  // from 0 up to 1
  kRandomNormal,
  kRandomUuid,
  kRandomText,  // of so many letters and digits; only with a seed
  kShuffle,     // of an array

  // From here on, an operation reads many rows. It stands in a Call, and takes that one's DISTINCT, FILTER
  // and window. Aggregates pass over NULL, and but for the counts and states give NULL for no rows.
  kCountRows,
  kCount,
  kSum,          // exact for integers and decimals; NULL for decimals that overflow
  kSumOrNull,    // NULL for any sum that does not fit
  kWrappingSum,  // of bigints, in two's complement
  kExactSum,     // of bigints or of decimals of 10 digits or more; throws ANSI mode's error on overflow
  kAverage,      // of doubles
  kProduct,      // likewise
  kMin,
  kMax,
  kMinBy,  // value, which may be NULL; key
  kMaxBy,
  kFirst,  // in the input's order; NULL too, unless the node ignores it
  kLast,
  kCollect,  // an array, in the input's order
  kCollectDistinct,
  kCountEach,  // a map from each value to how often it occurs
  kAllTrue,
  kAnyTrue,
  kBitAndOfRows,
  kBitOrOfRows,
  kBitXorOfRows,
  kMode,
  kMoments,      // of doubles: the bytes of a Moments
  kPairMoments,  // x, y: the bytes of a PairMoments
  kQuantiles,    // double, frequency, a literal with an encoded QuantileRequest: an array of doubles
  kSketch,       // a sketchMark(), a literal with the number of registers: what estimateDistinct() takes
  kAccumulate,   // binary, a literal accumulationRequest(): what that Accumulator finishes with

  // Only over a window. Those that take a value from another row pass over NULL if the node ignores it.
  kRowNumber,
  kRowPosition,  // from 0, in an order that is the same in each run
  kRank,
  kDenseRank,
  kPercentRank,
  kCumulativeDistribution,
  kTile,  // a literal with the number of tiles
  kLead,  // value, a literal with the number of rows ahead, which may be 0 or less [default]
  kFirstValue,
  kLastValue,
  kNthValue,  // value, a literal position
};

ExprPtr operation(Op op, std::vector<ExprPtr> operands, Type type);
// An operation that gives a boolean.
ExprPtr testOf(Op op, std::vector<ExprPtr> operands);
// Of the type of `otherwise`. Without one it has the type of `then`, and is NULL unless the condition is
// true.
ExprPtr caseWhen(ExprPtr condition, ExprPtr then, ExprPtr otherwise = nullptr);
// `value`, or NULL where `guard` is.
ExprPtr unlessNull(ExprPtr guard, ExprPtr value);
// An int literal, or a bigint if it takes that.
ExprPtr wholeNumber(int64_t value);

// Several operations that stand for one function. `body` is given a stand-in for each operand, and reads no
// other column. However often it uses one, a random or a large operand is computed once. And no part of the
// body is taken for an expression of the query, such as a key of GROUP BY.
using Operands = const std::vector<ExprPtr>&;
ExprPtr compose(std::vector<ExprPtr> operands, const std::function<ExprPtr(Operands)>& body);

// Whether `node` itself is an aggregate or a window operation.
bool readsManyRows(const Expr& node);

}  // namespace sandur::dialect
