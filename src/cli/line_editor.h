#pragma once

#include <histedit.h>

#include <memory>
#include <optional>
#include <string>

namespace sandur::cli {

// Reads lines from the terminal, with editing and a history that is kept in ~/.sandur_history.
class LineEditor {
 public:
  LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor() = default;

  // The line with its line end. Empty at the end of input, and after a signal.
  std::optional<std::string> read(std::string prompt);
  void remember(const std::string& entry);

 private:
  static char* promptOf(EditLine* editor);

  std::string prompt_;
  std::string historyFile_;
  std::unique_ptr<History, void (*)(History*)> history_{nullptr, history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
};

}  // namespace sandur::cli
