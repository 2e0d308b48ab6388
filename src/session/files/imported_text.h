#pragma once

#include "engine/catalog/row_source.h"
#include "formats/files/imported_text.h"
#include "session/files/services.h"

namespace sandur::session {

using files::findFiles;
using files::ListedFile;

inline std::vector<ListedFile> listAtAnyDepth(SessionState& session, const std::vector<std::string>& paths) {
  return files::listAtAnyDepth(*session.store, paths);
}

inline dialect::RelationPtr readImportedText(SessionState& session, files::ImportedText source) {
  return engine::sourceRelation(files::readImportedText(fileServices(session), std::move(source)));
}

}  // namespace sandur::session
