#include <algorithm>

#include "semantic/init/draft.h"
#include "semantic/names.h"
#include "semantic/tables.h"
#include "shortcut/shortcuts.h"

namespace sandur::semantic {
namespace {

using sql::makeCall;
using sql::makeName;

// The share of rows that must find their key. Names that point to each other lower it.
constexpr double kMatchedByValues = 0.9;
constexpr double kMatchedWithNames = 0.5;

bool canBeKey(const Type& type) {
  return type.isIntegral() || type.is(TypeKind::kString) || type.is(TypeKind::kDate);
}

TableProfile readProfile(session::SessionState& session, const Table& table, const Dataset& dataset) {
  TableProfile profile;
  sql::Select select{.items = {countRows()}, .from = scanOf(table, "t")};
  for (const ModelField& field : dataset.fields) {
    if (!isPlain(field.type)) continue;
    profile.columns.push_back({field.name, field.type});
    const sql::ExprPtr column = makeName({"t", field.name});
    const auto distinct = sql::newExpr(sql::Expr::Kind::kCall, {}, {column}, {"count"});
    distinct->distinct = true;
    select.items.push_back(makeCall("count", {column}));
    select.items.push_back(canBeKey(field.type) || field.type.is(TypeKind::kBoolean) ? distinct
                                                                                     : longLiteral(0));
    select.items.push_back(isTemporal(field.type)
                               ? makeCall("datediff", {makeCall("max", {column}), makeCall("min", {column})})
                               : longLiteral(0));
  }
  const Rows counts = rowsOf(session, {.body = std::move(select)});
  auto next = counts.rows[0].begin();
  profile.rows = (next++)->asInt();
  for (ColumnProfile& column : profile.columns) {
    for (int64_t* number : {&column.values, &column.distinct, &column.spanDays}) {
      if (const Value& value = *next++; !value.isNull()) *number = value.asInt();
    }
  }
  return profile;
}

// The first column that tells the rows apart, and any other that is named like a key.
std::vector<const ColumnProfile*> keysOf(const TableProfile& table) {
  std::vector<const ColumnProfile*> keys;
  for (const ColumnProfile& column : table.columns) {
    const bool unique = canBeKey(column.type) && table.rows > 0 && column.distinct == table.rows;
    if (unique && (keys.empty() || looksLikeId(column.name))) keys.push_back(&column);
  }
  return keys;
}

std::string squeezed(const std::string& name) {
  std::string letters = wordsOf(name);
  std::erase(letters, ' ');
  return letters;
}

// As customer_id, ship_customer_id and customer do for the key `id` of customers or dim_customer.
bool namesTable(const std::string& column, const std::string& table, const std::string& key) {
  const std::string thing = singularOf(split(wordsOf(table), ' ').back());
  const std::string name = squeezed(column);
  return name == thing || name.ends_with(thing + squeezed(key)) || name.ends_with(thing + "id");
}

// As carrier does for carrier, order_date_key for date_key, and o_custkey for c_custkey.
bool namesKey(const std::string& column, const std::string& key) {
  const auto stem = [](const std::string& name) {
    return squeezed(name.find('_') <= 2 ? name.substr(name.find('_')) : name);
  };
  const std::string wanted = stem(key);
  if (wanted == "id" || wanted == "key" || wanted == "code" || wanted == "name") return false;
  return stem(column) == wanted || (looksLikeId(key) && squeezed(column).ends_with(wanted));
}

struct Link {
  Relationship relationship;
  double matched = 0;
  bool named = false;
};

int64_t matchingRows(session::SessionState& session, const Draft& draft, const Relationship& link) {
  const auto scan = [&](const std::string& dataset, const char* alias) {
    return scanOf(*openSource(session, draft.model.dataset(dataset).source), alias);
  };
  const sql::Join join{.kind = sql::Join::Kind::kSemi,
                       .left = scan(link.from, "many"),
                       .right = scan(link.to, "one"),
                       .condition = makeCall("=", {makeName({"many", link.fromColumns[0]}),
                                                   makeName({"one", link.toColumns[0]})})};
  const sql::Select select{.items = {countRows()}, .from = sql::makeRelation({.node = join})};
  return rowsOf(session, {.body = select}).rows[0][0].asInt();
}

std::optional<Link> bestLink(session::SessionState& session, const Draft& draft, const Dataset& from,
                             const ColumnProfile& column) {
  std::optional<Link> best;
  for (const Dataset& to : draft.model.datasets) {
    if (&to == &from || column.distinct == 0) continue;
    for (const ColumnProfile* key : keysOf(draft.profileOf(to.name))) {
      const bool namedTable = namesTable(column.name, to.name, key->name);
      const bool named = namedTable || namesKey(column.name, key->name);
      // Any two runs of small numbers overlap, and so do dates: only text can match by its values alone.
      const bool byValues =
          column.type.is(TypeKind::kString) && column.distinct > 1 && column.distinct <= 2 * key->distinct;
      const bool repeats = column.distinct < column.values;
      if (!canRelate(column.type, key->type) || !(named || byValues) || !(repeats || namedTable)) continue;
      Link link{.relationship = {from.name, to.name, {column.name}, {key->name}}, .named = named};
      link.matched = static_cast<double>(matchingRows(session, draft, link.relationship)) / column.values;
      if (link.matched < (named ? kMatchedWithNames : kMatchedByValues)) continue;
      if (!best || std::pair(link.named, link.matched) > std::pair(best->named, best->matched)) best = link;
    }
  }
  return best;
}

// A copy of the link's target, named after the column that refers to it: origin_airports.
std::string addRole(Model& model, const Relationship& link) {
  std::vector<std::string> words = split(wordsOf(link.fromColumns[0]), ' ');
  if (words.size() > 1 && looksLikeId(words.back())) words.pop_back();
  if (words.back() == singularOf(toLower(link.to))) words.pop_back();
  Dataset role = model.dataset(link.to);
  role.name = (words.empty() ? singularOf(link.from) : join(words, "_")) + "_" + link.to;
  while (findNamed(model.datasets, role.name)) role.name += "_";
  return model.datasets.emplace_back(std::move(role)).name;
}

}  // namespace

bool hasWord(const std::string& name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(split(wordsOf(name), ' '),
                             [&](const std::string& word) { return std::ranges::count(words, word) > 0; });
}

bool looksLikeId(const std::string& name) {
  const std::string last = split(wordsOf(name), ' ').back();
  return last.ends_with("key") || last.ends_with("number") ||
         hasWord(last, {"id", "code", "no", "sk", "uuid"});
}

void addDataset(session::SessionState& session, Draft& draft, const std::string& name,
                const std::string& source) {
  const TablePtr table = openSource(session, source);
  session.shortcuts().check(table->folder());
  Dataset dataset{
      .name = name, .source = source, .description = propertyOr(table->properties(), "comment", "")};
  for (const Field& column : table->schema().fields) {
    dataset.fields.push_back({column.name, labelOf(column.name), column.doc, column.type});
  }
  draft.profiles[source] = readProfile(session, *table, dataset);
  draft.model.datasets.push_back(std::move(dataset));
}

void addRelationships(session::SessionState& session, Draft& draft, const OnStep& onStep) {
  Model& model = draft.model;
  std::vector<Link> links;
  for (const Dataset& from : model.datasets) {
    onStep(&from - model.datasets.data(), model.datasets.size());
    for (const ColumnProfile& column : draft.profileOf(from.name).columns) {
      if (auto link = bestLink(session, draft, from, column)) links.push_back(std::move(*link));
    }
  }
  std::vector<std::string> copied;
  for (const Link& link : links) {
    Relationship relationship = link.relationship;
    const auto parallel = std::ranges::count_if(links, [&](const Link& other) {
      return other.relationship.from == relationship.from && other.relationship.to == relationship.to;
    });
    if (parallel > 1 || model.wouldBeAmbiguous(relationship.from, relationship.to)) {
      copied.push_back(relationship.to);
      relationship.to = addRole(model, relationship);
    }
    model.relationships.push_back(std::move(relationship));
    draft.matchedShares.push_back(link.matched);
  }
  std::erase_if(model.datasets, [&](const Dataset& dataset) {
    const auto uses = [&](const Relationship& link) {
      return link.from == dataset.name || link.to == dataset.name;
    };
    return std::ranges::count(copied, dataset.name) > 0 && std::ranges::none_of(model.relationships, uses);
  });
  // On a page, "Name" would not say of what.
  for (Dataset& dataset : model.datasets) {
    for (ModelField& field : dataset.fields) {
      if (equalsIgnoreCase(field.name, "name")) field.label = singularOf(labelOf(dataset.name));
    }
  }
}

}  // namespace sandur::semantic
