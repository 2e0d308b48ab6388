#pragma once

#include <memory>
#include <set>
#include <vector>

#include "session/statement_context.h"

namespace sandur::connect {

using Columns = std::vector<dialect::ScopeColumn>;

// An analyzed DataFrame. Each step is put to the SQL analyzer as a small query over the step before, so SQL
// and DataFrames share one set of rules. A column keeps its id for as long as it is passed on unchanged.
struct Frame {
  // The columns of an earlier step, which is how df.column tells one side of a join from the other.
  struct Origin {
    int64_t planId = 0;
    int depth = 0;
    std::shared_ptr<const Columns> columns;
  };

  // What the last repartition asked for.
  struct Partitions {
    int count = 1;
    sql::ExprPtr number;                  // modulo `count`, a row's partition; null if the rows take turns
    std::set<dialect::ColumnId> columns;  // those that it reads
  };

  dialect::PlanPtr plan;
  Columns columns;
  Columns dropped;  // left out by a projection; as in Spark, a filter or a sort can still name them
  std::vector<Origin> origins;
  std::set<dialect::ColumnId> neverNull;
  Partitions partitions;

  Columns visible() const;
  // The columns, and then the dropped ones.
  std::vector<dialect::Column> carried() const;
  // The visible columns alone.
  dialect::PlanPtr rows() const;
  Type schema() const;
  // The one column of this name. Throws when there is none.
  dialect::ScopeColumn column(const std::string& name) const;
};

Frame frameOf(dialect::Source source);
Frame frameOf(dialect::PlanPtr plan);
// The frame over another plan, whose output pairs up with the carried columns. Those of earlier steps can
// still be named.
Frame movedTo(Frame frame, dialect::PlanPtr plan);
dialect::PlanPtr noRowsOf(std::vector<dialect::Column> columns);
// The plan's rows, which are computed and stored when a statement first reads them.
dialect::RelationPtr storedLater(session::StatementContext& context, dialect::PlanPtr plan);

// The columns as the analyzer gets them: each has a qualifier of its own, by which reference() names it.
Columns scopeOf(const Frame& frame, bool withDropped = false);
sql::ExprPtr reference(const dialect::ScopeColumn& column, const sql::Name& fields = {});
// The same as an item of a select list.
sql::ExprPtr item(const dialect::ScopeColumn& column);
// The input of this number, in a query for the two functions below.
sql::RelationPtr inputRelation(size_t number = 0);

Frame select(session::StatementContext& context, const Frame& input, std::vector<sql::ExprPtr> items,
             std::optional<sql::GroupBy> groupBy = {});
Frame relate(session::StatementContext& context, const sql::Relation& relation,
             const std::vector<const Frame*>& inputs);
Frame where(session::StatementContext& context, Frame input, const sql::Expr& condition);
// The visible columns under these names.
Frame renamed(session::StatementContext& context, const Frame& input, const std::vector<std::string>& names);

// The first rows, or all.
std::vector<Value::Items> collect(session::StatementContext& context, const Frame& frame,
                                  std::optional<int64_t> most = {});

}  // namespace sandur::connect
