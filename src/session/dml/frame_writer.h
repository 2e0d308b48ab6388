#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "session/dml/write_command.h"

namespace sandur::session {

// What a DataFrame's writer says, whichever protocol brought it. Each method is one of the writer's, and runs
// the WriteCommand that it comes to.
class FrameWriter {
 public:
  enum class SaveMode : uint8_t { kErrorIfExists, kIgnore, kAppend, kOverwrite };

  // `options` have their keys in lower case. Throws kUnsupported for a format or an option, before `rows` is
  // called.
  FrameWriter(StatementContext& context, const std::string& format, Properties options, sql::Name table,
              const RowPlanner& rows);

  // df.write
  void save(SaveMode mode, const std::vector<ColumnTransform>& partitioning) {
    saveBy(mode, partitioning, false);
  }
  void saveAsTable(SaveMode mode, const std::vector<ColumnTransform>& partitioning) {
    saveBy(mode, partitioning, true);
  }
  void insertInto(bool overwrite);

  // df.writeTo
  void create(sql::CreateTable::Mode mode, std::vector<ColumnTransform> partitioning,
              Properties properties = {});
  void append() { insertByName(WriteCommand::Mode::kAppend); }
  void overwritePartitions() { insertByName(WriteCommand::Mode::kOverwritePartitions); }
  void overwriteWhere(sql::ExprPtr condition);

 private:
  void saveBy(SaveMode mode, const std::vector<ColumnTransform>& partitioning, bool replaces);
  void overwriteTable(const std::vector<ColumnTransform>& partitioning, bool replaces);
  void insertByName(WriteCommand::Mode mode, sql::ExprPtr condition = nullptr);
  WriteCommand insertion(WriteCommand::Mode mode) const;

  TablePtr target() const;
  bool isPartitioned() const;
  void checkPartitioning(const std::vector<ColumnTransform>& given) const;
  // What the options say of the overwrite's mode, if anything.
  std::optional<bool> dynamicOption() const;
  bool mergesSchema() const;

  StatementContext& context_;
  Properties options_;
  sql::Name table_;
  dialect::PlanPtr rows_;
};

}  // namespace sandur::session
