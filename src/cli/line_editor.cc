#include "cli/line_editor.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/strings.h"
#include "cli/output.h"

namespace sandur::cli {
namespace {

constexpr int kHistoryEntries = 1000;
constexpr size_t kListedWords = 100;

// No hand types the next key this soon.
bool isPasting() {
  constexpr int kMilliseconds = 10;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, kMilliseconds) > 0;
}

}  // namespace

LineEditor::LineEditor(Completer completer) : completer_(std::move(completer)) {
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
  el_set(editor_.get(), EL_ADDFN, "complete", "Complete a name", onTab);
  el_set(editor_.get(), EL_BIND, "^I", "complete", nullptr);
  el_set(editor_.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_source(editor_.get(), nullptr);
}

LineEditor& LineEditor::ownerOf(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

char* LineEditor::promptOf(EditLine* editor) { return ownerOf(editor).prompt_.data(); }

unsigned char LineEditor::onTab(EditLine* editor, int /*key*/) {
  const LineInfo* line = el_line(editor);
  const std::string before(line->buffer, line->cursor);
  // Pasted SQL has tabs between its words.
  if (trim(before).empty() || isPasting()) return el_insertstr(editor, "\t") == 0 ? CC_REFRESH : CC_ERROR;

  auto [typed, words] = ownerOf(editor).completer_(before, {line->cursor, line->lastchar});
  if (words.empty()) return CC_ERROR;
  std::string common = words[0];
  for (const std::string& word : words) common.erase(std::ranges::mismatch(common, word).in1, common.end());
  // Only a plain name may be cut: a quoted one could end inside a character.
  if (words.size() == 1 || (common.size() > typed.size() && !common.starts_with('`'))) {
    el_deletestr(editor, static_cast<int>(typed.size()));
    return el_insertstr(editor, common.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
  }
  if (words.size() > kListedWords) {
    words.resize(kListedWords);
    words.emplace_back("...");
  }
  printNotice("\n" + join(words, "  "));
  return CC_REDISPLAY;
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
