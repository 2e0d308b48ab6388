#pragma once

#include "dialect/functions/definition.h"

// What the functions of arrays, maps and structs share.
namespace sandur::dialect {

// A kernel's result from keys and values in turn. Throws kBadValue for a key that is NULL, and for one that
// repeats unless the last wins: then the key keeps its first place.
Value checkedMap(Value::Items entries, const Row& row);

// Throws if an array of so many elements would be too large.
void checkElementCount(Int128 count);

// Of the part that split_part() gives, from 0; `parts` or more if there is none. Throws for the number 0.
size_t partIndex(int64_t number, size_t parts);

bool holdsItem(const Value::Items& items, const Value& item);

// size(), which with ANSI off is -1 for NULL. The operation `size` gives a number of the type `counted`.
ExprPtr sizeOrMinusOne(const FunctionCall& call, Op size, const Type& counted);

// All the arguments as the items of one value.
Value argumentsAsItems(Row& row);

// A map's entries as an array of struct<key, value>.
ExprPtr entriesOf(const ExprPtr& map);

// The array of `body` for each element of `array`. It is given the element and its index, from 0.
ExprPtr mapElements(const ExprPtr& array, const std::function<ExprPtr(const ExprPtr&, const ExprPtr&)>& body);

// A struct of these names and values.
ExprPtr structOf(const std::vector<std::pair<std::string, ExprPtr>>& fields);

}  // namespace sandur::dialect
