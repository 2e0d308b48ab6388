#include "cli/line_editor.h"

#include <clocale>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"

namespace sandur::cli {
namespace {

constexpr int kHistoryEntries = 1000;

}  // namespace

LineEditor::LineEditor() {
  // SQL is UTF-8 whatever the user's locale, and in an ASCII locale libedit drops all other characters.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
  history_.reset(history_init());
  editor_.reset(el_init("sandur", stdin, stderr, stderr));
  if (!history_ || !editor_) fail(ErrorCode::kIo, "Cannot set up the terminal; pass the SQL with -e or -f");
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, kHistoryEntries);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  if (const char* home = std::getenv("HOME")) {
    historyFile_ = std::string(home) + "/.sandur_history";
    history(history_.get(), &event, H_LOAD, historyFile_.c_str());
  }
  el_set(editor_.get(), EL_CLIENTDATA, this);
  el_set(editor_.get(), EL_PROMPT, promptOf);
  el_set(editor_.get(), EL_EDITOR, "emacs");
  el_set(editor_.get(), EL_SIGNAL, 1);
  el_set(editor_.get(), EL_HIST, history, history_.get());
  el_set(editor_.get(), EL_BIND, "^I", "ed-insert", nullptr);  // pasted SQL has tabs between words
  el_set(editor_.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_source(editor_.get(), nullptr);
}

char* LineEditor::promptOf(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return static_cast<LineEditor*>(self)->prompt_.data();
}

std::optional<std::string> LineEditor::read(std::string prompt) {
  prompt_ = std::move(prompt);
  int count = 0;
  const char* line = el_gets(editor_.get(), &count);
  if (line == nullptr || count <= 0) return std::nullopt;
  return line;
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event;
  history(history_.get(), &event, H_ENTER, entry.c_str());
  if (!historyFile_.empty()) history(history_.get(), &event, H_SAVE, historyFile_.c_str());
}

}  // namespace sandur::cli
