#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "formats/files/listing.h"

namespace sandur::files {

// The type of a folder's value, where it is not to be inferred.
using GivenType = std::function<std::optional<Type>(const std::string& column, const Value& value)>;

// The values of columns, by their place.
using Constants = std::map<size_t, Value>;

// Adds the columns that key=value folders stand for, with the types that Spark infers; one takes the place of
// a column of its name. Gives their values for each file. Throws unless all files lie below the same keys.
std::vector<Constants> addFolderColumns(const Services& services, const std::vector<ListedFile>& files,
                                        std::vector<Field>& columns, const GivenType& given);

}  // namespace sandur::files
