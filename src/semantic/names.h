#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/strings.h"

// Names in a model are compared without regard to case, as in SQL.
namespace sandur::semantic {

// Throws kAnalysis: "there is no WHAT 'name'", with the nearest of the valid names.
[[noreturn]] void failUnknown(std::string_view what, std::string_view name,
                              const std::vector<std::string>& valid);

// The place of the name among the valid ones. Throws as above.
size_t indexOfName(std::string_view what, std::string_view name, const std::vector<std::string>& valid);

template <typename T>
const T* findNamed(const std::vector<T>& items, std::string_view name) {
  for (const T& item : items) {
    if (equalsIgnoreCase(item.name, name)) return &item;
  }
  return nullptr;
}

template <typename T>
const T& requireNamed(std::string_view what, const std::vector<T>& items, std::string_view name) {
  if (const T* found = findNamed(items, name)) return *found;
  std::vector<std::string> valid;
  for (const T& item : items) valid.push_back(item.name);
  failUnknown(what, name, valid);
}

// "unit_price" and "unitPrice" give "unit price".
std::string wordsOf(std::string_view name);
// "unit_price" gives "Unit price".
std::string labelOf(std::string_view name);
// "categories" gives "category". It knows only regular English plurals.
std::string singularOf(std::string word);

}  // namespace sandur::semantic
