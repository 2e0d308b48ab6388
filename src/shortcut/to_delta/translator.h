#pragma once

#include <optional>
#include <string>

#include "shortcut/to_delta/file_translator.h"
#include "shortcut/to_delta/shown_files.h"
#include "shortcut/to_delta/snapshot_files.h"

namespace sandur::shortcut {

// Turns steps of an Iceberg table's history into the Delta versions that follow `head`. It publishes
// nothing, and reads the Delta log only when a step bears on files that the log already has. If `head`
// shows a table that was dropped, the next version replaces all of it.
class Translator {
 public:
  Translator(Source& source, std::optional<Cursor> head);

  const std::optional<Cursor>& head() const { return head_; }

  // Whether the head's actions no longer hold although rows and schema are the same: the table has moved
  // from under absolute paths, or its name mapping has changed.
  bool isOutdated() const { return head_ && head_->pathsDigest != pathsDigest_; }

  // The version that shows `step`, whatever lies between it and the head. A failure changes nothing.
  Draft translate(const Step& step);
  // Makes the latest draft the head, once it is published.
  void advance(Draft draft);
  // Removes the files that a draft wrote.
  void discard(const Draft& draft) const noexcept;

 private:
  SchemaTranslation translationFor(const Schema& schema, const SnapshotFiles& files) const;
  bool columnsAreStable(const SchemaTranslation& translation, const Schema& schema);
  bool mustRestate(const SchemaTranslation& translation, const Schema& schema);
  std::optional<FileChanges> changesSinceHead(SnapshotFiles& files, const iceberg::MetricsChoice& metrics);
  bool applyChanges(FileChanges changes, FileTranslator& translator, Draft& draft);
  void restate(SnapshotFiles& files, FileTranslator& translator, Draft& draft);
  void show(std::vector<Candidate>& files, FileTranslator& translator, Draft& draft);
  void remove(const std::string& key, Draft& draft) const;
  void describe(const Step& step, const Schema& schema, Draft& draft) const;
  const ShownFiles& shown();
  void startOver();
  void removeFormerTable(Draft& draft) const;

  Source& source_;
  const iceberg::TableMetadata& metadata_;
  const std::string pathsDigest_;
  std::optional<Cursor> head_;
  std::optional<SnapshotFiles> headFiles_;
  std::optional<SnapshotFiles> draftFiles_;
  std::optional<ShownFiles> shown_;
  std::optional<std::pair<SchemaTranslation, bool>> stable_;
  std::optional<ShownFiles> formerTable_;  // until a version has replaced it
};

}  // namespace sandur::shortcut
