#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "session/names/table_names.h"
#include "session/statement_context.h"

namespace sandur::session {

// The table that a statement writes to, ready for it.
struct WriteTarget {
  TableName name;
  TablePtr table;
  std::string branch;  // as in WriteOptions
};

// A table that a statement reads.
struct NamedTable {
  TablePtr table;
  sql::Name qualifier;  // of its columns
  std::string
      selector;  // the last part of the name if that picks something of the table, as "snapshots" does
};

// What the table names of one statement stand for: views, catalog tables with their branches and metadata
// tables, and format.`path`. Each table is loaded once, so the statement sees one version of it.
class Resolver final : public dialect::TableResolver {
 public:
  explicit Resolver(StatementContext& context) : context_(context), session_(context.session) {}

  // Past the session's cached rows.
  dialect::ResolvedTable resolve(const dialect::TableRequest& request) override;
  // The table that resolve() would read. Nothing for a view or plain files. This or the table's first use
  // throws kNotFound.
  std::optional<NamedTable> findTable(const sql::Name& name);
  // The same for a whole table. Throws kAnalysis for anything else.
  TablePtr table(const sql::Name& name);
  // The view of any kind that resolve() would read, or null. It lasts for the statement, or until it is
  // changed.
  const View* findView(const sql::Name& name);
  // As tableNameOf.
  TableName nameOf(const sql::Name& name) { return tableNameOf(session_, name); }
  // Throws kNotFound, and kAnalysis or kUnsupported for what can only be read.
  WriteTarget target(const sql::Name& name);
  // The same for a statement that changes no row, which also takes a materialized view.
  WriteTarget targetOfUpkeep(const sql::Name& name);
  // Whether that would find a table. It loads none for the statement.
  bool targetExists(const sql::Name& name);
  // The Delta table that delta.[SCHEMA.]NAME or delta.`path` names. Throws when there is none.
  TablePtr deltaTable(const sql::Name& name);
  // The rows of a view's query, which may not lead back to the view.
  dialect::PlanPtr expand(const View& view);
  // The views and the functions' bodies that are being expanded, the outermost first.
  const std::vector<const View*>& expanding() const { return expanding_; }
  // Gives it the settings of the view that is being expanded, if one is.
  void adaptToView(dialect::AnalysisContext& analysis) const;
  // Whether the statement has so far read the table's current rows.
  bool hasRead(const Table& table) const { return readFolders_.contains(table.folder()); }
  // After tables were resolved only for their columns.
  void forgetReads() { readFolders_.clear(); }
  // The temporary views that the statement has named so far.
  const Views& usedViews() const { return usedViews_; }

  ReadOptions::OnLag onLag = ReadOptions::OnLag::kNotice;

 private:
  // A catalog's table, and the last part of the name if that picks something of it, as "snapshots" does.
  struct Found {
    TableName name;
    TablePtr table;
    std::string selector;
  };

  sql::Name home() const { return expanding_.empty() ? sql::Name{} : expanding_.back()->home; }
  const View* findTemporaryView(const sql::Name& name);
  const View* findStored(const sql::Name& name);
  dialect::ResolvedTable resolveStored(const View& view, const sql::Name& name);
  std::optional<Found> find(const sql::Name& name);
  std::optional<NamedTable> findInCatalog(const sql::Name& name);
  std::optional<NamedTable> findOnIcebergSide(const sql::Name& name);
  std::optional<NamedTable> findByFormat(const sql::Name& name);
  Found findTargetByFormat(const sql::Name& name);
  TablePtr load(const TableName& name, std::string_view side = "");
  TablePtr loadAt(const TableFormat& format, const std::string& location, const std::string& shownName);
  TablePtr deltaAt(const std::string& folder);
  dialect::PlanPtr read(const Table& table, const std::string& selector,
                        const dialect::TableRequest& request);
  dialect::ResolvedTable resolveByFormat(const dialect::TableRequest& request);
  dialect::PlanPtr readDelta(const dialect::TableRequest& request);
  void requireSomewhereToLook();
  [[noreturn]] void failNoTable(const sql::Name& name);

  StatementContext& context_;
  SessionState& session_;
  std::map<std::string, TablePtr> byName_;  // null for one that is missing
  std::map<std::pair<const TableFormat*, std::string>, TablePtr> byPath_;
  std::set<std::string> writable_;  // the folders that were found to hold no shortcut
  std::set<std::string> readFolders_;
  std::vector<const View*> expanding_;
  Views usedViews_;
  std::map<std::string, std::optional<View>> storedViews_;  // by full name
};

// The rows of a view, without the checks of Resolver::expand.
dialect::PlanPtr rowsOfView(StatementContext& context, const View& view);

}  // namespace sandur::session
