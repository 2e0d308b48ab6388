#include "formats/files/json_shape.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"

namespace sandur::files {
namespace {

using enum TypeKind;
using Token = dialect::JsonTokens::Kind;

constexpr int kMostDigits = 38;

TypeKind kindAt(dialect::JsonTokens& tokens) {
  switch (tokens.kind()) {
    case Token::kObject: return kStruct;
    case Token::kArray: return kList;
    case Token::kTrue:
    case Token::kFalse: return kBoolean;
    case Token::kString: return kString;
    case Token::kReal: return kDouble;
    case Token::kInteger: break;
    default: return kNull;
  }
  const std::string& number = tokens.text();
  if (parseNumber<int64_t>(number)) return kLong;
  return std::ssize(number) - (number[0] == '-' ? 1 : 0) <= kMostDigits ? kDecimal : kString;
}

}  // namespace

void JsonShape::widen(TypeKind kind) {
  if (kind == kNull || kind == kind_) return;
  const auto isNumber = [](TypeKind one) { return one == kLong || one == kDecimal || one == kDouble; };
  if (isNumber(kind) && isNumber(kind_)) {
    kind_ = kind == kDouble || kind_ == kDouble ? kDouble : kDecimal;
  } else {
    kind_ = kind_ == kNull ? kind : kString;
  }
  if (kind_ == kList) element_.resize(1);
}

void JsonShape::add(dialect::JsonTokens& tokens, Place& place) {
  widen(kindAt(tokens));
  if (kind_ == kString) return tokens.skipChildren();
  if (tokens.kind() == Token::kArray) {
    while (tokens.nextUntil(Token::kArrayEnd)) element_[0].add(tokens, place);
  } else if (tokens.kind() == Token::kObject) {
    const int64_t object = ++place.second;
    while (tokens.nextUntil(Token::kObjectEnd)) {
      const auto [entry, isNew] = members_.try_emplace(*tokens.name());
      JsonShape& member = entry->second;
      if (isNew) member.first_ = {place.first, ++place.second};
      if (std::exchange(member.lastObject_, object) == object)
        fail(ErrorCode::kBadValue, "An object has the duplicate key {:?}", entry->first);
      tokens.next();
      member.add(tokens, place);
    }
  }
}

void JsonShape::add(const JsonShape& other) {
  widen(other.kind_);
  if (kind_ == kList && other.kind_ == kList) element_[0].add(other.element_[0]);
  for (const auto& [key, shape] : other.members_) {
    const auto [entry, isNew] = members_.try_emplace(key);
    entry->second.first_ = isNew ? shape.first_ : std::min(entry->second.first_, shape.first_);
    entry->second.add(shape);
  }
}

Type JsonShape::type(bool sorted) const {
  if (kind_ == kList) return Type::listOf(element_[0].type(sorted));
  if (kind_ == kStruct && !members_.empty()) return Type::structOf(fields(sorted));
  if (kind_ == kDecimal) return Type::decimal(kMostDigits, 0);
  return Type::of(kind_ == kNull || kind_ == kStruct ? kString : kind_);
}

std::vector<Field> JsonShape::fields(
    bool sorted, const std::function<std::optional<Type>(const std::string&)>& given) const {
  std::vector<Field> fields;
  std::map<std::string, std::string> spellings;
  for (const auto& [key, shape] : members_) {
    if (key.empty()) fail(ErrorCode::kBadValue, "The records have an empty key; rename it");
    if (const auto [other, isNew] = spellings.emplace(toLower(key), key); !isNew)
      fail(ErrorCode::kBadValue, "The keys {} and {} differ only in case; rename one", other->second, key);
    const auto chosen = given ? given(key) : std::nullopt;
    fields.push_back({.name = key, .type = chosen ? *chosen : shape.type(sorted)});
  }
  if (!sorted)
    std::ranges::sort(fields, {}, [&](const Field& field) { return members_.at(field.name).first_; });
  return fields;
}

}  // namespace sandur::files
