#pragma once

#include <histedit.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cli/completion.h"

namespace sandur::cli {

// Reads lines from the terminal, with editing, completion and a history that is kept in ~/.sandur_history.
class LineEditor {
 public:
  // Takes the line's text before the cursor, and after it.
  using Completer = std::function<Completion(const std::string&, const std::string&)>;

  explicit LineEditor(Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor() = default;

  // The line with its line end. Empty at the end of input, and after a signal.
  std::optional<std::string> read(std::string prompt);
  void remember(const std::string& entry);

 private:
  static LineEditor& ownerOf(EditLine* editor);
  static char* promptOf(EditLine* editor);
  static unsigned char onTab(EditLine* editor, int key);

  Completer completer_;
  std::string prompt_;
  std::string historyFile_;
  std::unique_ptr<History, void (*)(History*)> history_{nullptr, history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
};

}  // namespace sandur::cli
